#pragma once

#include <string>
#include <vector>

#include "unmix/audio.hpp"

namespace unmix::cli {

/// Tracks with level meters, of which number keys and the up and down arrows choose one.
class TrackList {
 public:
  /// The first track has the key `first_key`, and the others follow it.
  TrackList(std::vector<std::string> names, int first_key);

  /// The track that is chosen once `key` is pressed.
  int choose(int key, int chosen) const;
  void measure(int track, AudioView block);
  std::vector<std::string> lines(int chosen) const;
  /// Such as "0-3 switch".
  std::string hint() const;

 private:
  std::vector<std::string> names_;
  std::vector<double> powers_;
  int first_key_;
};

}  // namespace unmix::cli
