#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "unmix/audio.hpp"

namespace unmix {

/// A mixing matrix: `gains[microphone][source]`.
using Gains = std::vector<std::vector<double>>;

/// Reads a matrix such as "1,0.6; 0.4,1". Rows end at a semicolon or a new line, and numbers are parted by commas or
/// spaces. Brackets as NumPy prints them are accepted, and so are several lines of numbers parted by semicolons, which
/// may have decimal commas. Throws `Error` on anything else.
Gains parse_gains(std::string_view text);

/// A well-conditioned matrix in which every microphone hears every source.
Gains random_gains(int microphones, int sources, std::uint64_t seed = 0);

/// Mixes the channels of `sources` by gains alone, as a mixing desk does.
Audio mix(AudioView sources, const Gains& gains);

/// A mixture with its ground truth.
struct Mixture {
  Audio microphones;
  std::vector<Audio> images;  ///< Each source alone on every microphone. They sum to `microphones`.

  /// Each source as one microphone heard it, a channel each: what a perfect separation gives back.
  Audio truth(int microphone = 0) const;
};

/// Mixes through impulse responses: `responses[source]` has a channel for each microphone. The mixture is as long as
/// the sources, so the echo after their end is cut off.
Mixture mix(AudioView sources, std::span<const Audio> responses);

/// In metres from a corner of the floor.
using Position = std::array<double, 3>;

/// A rectangular room with omnidirectional sources and microphones.
struct Room {
  Position size{6, 5, 3};
  double reverberation_seconds = 0.25;  ///< The time to decay by 60 dB, at most 2. 0 gives delays without echoes.
  std::vector<Position> sources{};
  std::vector<Position> microphones{};
  std::uint64_t seed = 0;  ///< Roughens the walls.
};

/// Microphones on a circle of 10 cm radius, and sources spread around them at 1 to 1.5 m.
Room random_room(int microphones, int sources, std::uint64_t seed = 0);

/// The responses that `mix` takes, by the image-source method, with a gain of 1 at one metre. Sound arrives after
/// its time of flight, to a fraction of a sample.
std::vector<Audio> impulse_responses(const Room& room, int rate);

}  // namespace unmix
