#pragma once

// Loudspeakers and microphones. Link `unmix::playback`; the core library does not need PortAudio.
// Use these from one thread at a time.

#include <memory>
#include <string>
#include <vector>

#include "unmix/audio.hpp"
#include "unmix/error.hpp"

namespace unmix {

/// There is no such device, it refused the format, or it went away.
class DeviceError : public Error {
 public:
  using Error::Error;
};

struct Device {
  int number = 0;
  std::string name;
  std::string system;  ///< ALSA, JACK and so on.
  int inputs = 0;      ///< At most. A sound server claims dozens, whatever is behind it.
  int outputs = 0;
  int rate = 0;  ///< Its default.
  bool default_input = false;
  bool default_output = false;
};

std::vector<Device> list_devices();

struct DeviceOptions {
  std::string device{};         ///< A number, a name or a part of one. Empty means the default.
  double buffer_seconds = 0.1;  ///< Less reacts sooner, and drops out more easily.
};

/// Plays mono or stereo audio at any rate, resampled if the device needs it. Every call may throw `DeviceError`.
class Speaker {
 public:
  explicit Speaker(int rate, const DeviceOptions& options = {});
  ~Speaker();

  /// Queues the block, and waits while the queue is full.
  void write(AudioView block);
  /// For audio that arrives by a clock of its own: never waits, and drops what would make the sound lag.
  void offer(AudioView block);
  /// Waits until the last sample has been heard. Nothing can be written after it.
  void drain();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Captures from the moment it is made. Every call may throw `DeviceError`.
class Microphone {
 public:
  /// With 0 channels: all that a sound card has, or 2 from a sound server. With rate 0: 48 kHz if the device has it.
  Microphone(int channels, int rate, const DeviceOptions& options = {});
  ~Microphone();

  const Device& device() const;
  int channels() const;
  int rate() const;

  /// Waits for the next frames. Those captured before the device was lost are still delivered.
  void read(MutableAudioView block);
  /// How many frames `read` can give without waiting.
  Index frames_waiting() const;
  /// How many times audio was lost because it was not collected in time.
  int overruns() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace unmix
