#pragma once

#include <memory>

#include "conversation/framing.hpp"
#include "unmix/diagnosis.hpp"

namespace unmix {

/// A bit for each microphone of an `Array`.
using MicrophoneSet = unsigned;

/// The microphones of a conversation, centred and near unit power, with their faults.
struct Array {
  std::shared_ptr<const Recording> audio;
  std::vector<Fault> faults;  ///< In the channels of `audio`.
  Framing framing{audio->rate()};

  int size() const { return audio->channels(); }
  Index frames() const { return framing.frames_in(*audio); }
  /// With no microphone left to prefer, all are listened to.
  MicrophoneSet left_out(MicrophoneSet untrusted) const { return untrusted + 1 == 1U << size() ? 0 : untrusted; }
  /// For each of these short frames, the microphones that cannot be trusted in it.
  std::vector<MicrophoneSet> untrusted(Range range) const;
};

/// Some short frames, and what stands out in them.
struct Observation {
  Observation(const Array& array, Range range, Index bins);

  Spectra spectra;
  std::vector<MicrophoneSet> untrusted;  ///< In each frame.
  RealGrid power;                        ///< Of all microphones together.
  RealGrid floor;                        ///< The power of the steady noise: one column.

  /// 1 at the points that are well above the noise and do not decay, as echo does. Otherwise 0.
  RealGrid onsets() const;
  /// 1 at the points that hold only the noise.
  RealGrid quiet() const;
  /// The same marks, but 0 in the frames with a fault.
  RealGrid without_faults(RealGrid marks) const;
};

}  // namespace unmix
