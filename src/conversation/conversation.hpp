#pragma once

#include <vector>

#include "spectral/grid.hpp"

/// People who take turns. Each is heard alone at times, which tells where they sit; so they can be counted, however
/// many they are, and taken apart where they overlap.
namespace unmix {

inline constexpr int most_talkers = 16;
inline constexpr int most_places = 32;

/// How sound from one seat reaches the microphones. Each matrix is a spatial covariance, in each bin.
struct Place {
  int talker = 0;
  BinMatrices onsets;  ///< On short frames in the band of speech, with little of the echo. It tells who speaks.
  /// On short frames in all bins, and on long frames in the low band. They separate. Below the microphones' rows is
  /// one for each of the talker's outputs.
  BinMatrices short_covariance;
  BinMatrices long_covariance;
};

/// What is heard apart from any one talker, on short frames.
struct Background {
  BinMatrices room;   ///< Sound from anywhere, in the band of speech.
  BinMatrices noise;  ///< At its true level, in all bins.
  /// Like a place's onsets, for what takes turns but is no voice: a fan that switches on, or a tray of cups.
  std::vector<BinMatrices> others;
};

/// What is known of a room in which people talk.
struct Conversation {
  std::vector<int> microphones;  ///< The recording's channels that are listened to: 8 at most.
  std::vector<float> gains;      ///< What brings each to unit power.
  Background background;
  float unknown_share = 0;    ///< Of the speech that it was learned from: what the places left unexplained.
  std::vector<Place> places;  ///< A talker's are in the order in which they were first taken.
};

}  // namespace unmix
