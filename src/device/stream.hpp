#pragma once

#include <atomic>
#include <functional>
#include <span>

#include "core/ring.hpp"
#include "unmix/playback.hpp"

namespace unmix::device {

enum class Direction { input, output };

/// Keeps PortAudio running, and quiet.
class SoundSystem {
 public:
  SoundSystem();
  SoundSystem(const SoundSystem&) = delete;
  SoundSystem& operator=(const SoundSystem&) = delete;
  ~SoundSystem();

  /// As they were when the first `SoundSystem` started.
  const std::vector<Device>& devices() const { return devices_; }

 private:
  std::vector<Device> devices_;
};

/// The device that `DeviceOptions::device` names. Throws `DeviceError` unless there is exactly one.
Device find_device(std::span<const Device> devices, const std::string& wanted, Direction direction);

/// All the inputs of a sound card, or 2 from a sound server, which does not tell how many it has.
int usual_inputs(const Device& device);

/// The first of `rates` at which the device runs. Throws `DeviceError` if there is none.
int first_working_rate(const Device& device, Direction direction, int channels, const std::vector<int>& rates);

/// An open device, whose own thread fills or empties `ring()`. An output plays silence while the ring is empty.
class Stream {
 public:
  struct Shape {
    int channels;
    int rate;
    double buffer_seconds;
    double ring_seconds;
  };
  Stream(Device device, Direction direction, const Shape& shape);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  const Device& device() const { return device_; }
  int channels() const { return shape_.channels; }
  int rate() const { return shape_.rate; }
  Ring& ring() { return ring_; }
  int overruns() const { return overruns_; }
  /// The frames that the device has given or taken, silence included.
  Index clock() const { return clock_; }
  /// How long the device holds on to a frame.
  double latency_seconds() const;

  /// Does nothing the second time.
  void start();
  /// Throws `DeviceError` if the started device has stopped.
  void check() const;
  /// Starts, and sleeps until `ready`. Throws `DeviceError` if the device stops or stalls first.
  void wait_until(const std::function<bool()>& ready);

 private:
  void exchange(const float* input, float* output, Index frames, bool overran);

  Device device_;
  Shape shape_;
  Ring ring_;
  std::atomic<Index> clock_ = 0;
  std::atomic<int> overruns_ = 0;
  bool was_overrunning_ = false;
  bool started_ = false;
  void* handle_ = nullptr;
};

}  // namespace unmix::device
