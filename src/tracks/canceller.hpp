#pragma once

#include "tracks/band.hpp"
#include "tracks/trajectory.hpp"

namespace unmix {

/// What a sweep over some tiles has shown about the trajectory.
struct Tally {
  explicit Tally(const Trajectory& trajectory);
  std::vector<Evidence> evidence;  ///< For each path.
  Levels levels;
};

/// Takes the bleed out of one tile of a band, a track at a time. What it filters for that are not the other tracks but
/// their *references*: each track as it was last cleaned, and shut wherever it holds no more than leftover bleed. So
/// a source is never taken out of its own track by way of another. The arguments are borrowed.
class Canceller {
 public:
  Canceller(const TrackSet& set, const Trajectory& trajectory, const Band& band, Index tile);

  /// Takes the tracks as they are for the references. With `levels`, adds to those.
  void start(Levels* levels = nullptr);

  /// Shuts each reference in the frames in which its track does not lead across the tile. In a single bin the room can
  /// make a source louder on another microphone than on its own, and a first fit would then give it to that one.
  void keep_leads();

  /// Among all tiles, and not the band's alone.
  Index tile() const { return band_.first_tile + tile_; }
  Index frames() const { return band_.frames(); }
  const float* heard(int track) const { return band_.heard.at(track, tile_); }
  /// The cell that a path's first tap acts on in frame 0.
  const float* reference(const BleedPath& path) const { return references_.at(path.from, 0, before_ - path.lag); }
  /// The frames in which a path's reference has sound, or had it no longer ago than the path's taps reach.
  std::vector<Range> live_frames(const BleedPath& path) const;
  /// How many of a path's shapes reach this tile.
  Index shapes_of(const BleedPath& path) const;

  /// The track less its bleed. With `outputs`, keeps what each shape of each path gave, before its gain.
  Spectra cleaned(int track, std::vector<Spectra>* outputs = nullptr) const;
  /// Subtracts from `rest` what `taps` make of a path's reference, times the gains of one of its shapes.
  void subtract(Index path, Index shape, std::span<const float> taps, Spectra& rest, float* output) const;
  /// The inverse of the variance of the track's own source, which is what a least-squares fit must weigh by.
  RealGrid weights(int track, const Spectra& rest) const;
  /// The power that a path's reference, with its echo, has in each frame, times `share`, is added to `power`.
  void add_echoing_power(const BleedPath& path, float share, RealGrid& power) const;
  /// The power up to which what a track has may be bleed: as it was heard, or once it is cleaned.
  RealGrid possible_bleed(int track, bool is_cleaned) const;

  /// Puts back what was taken from `rest` where the track cannot have held it.
  void restrain(int track, Spectra& rest) const;
  /// Makes `rest` the track's reference.
  void refer_to(int track, const Spectra& rest, Levels* levels = nullptr);

  /// Adds to the evidence what the references say as they are.
  void listen(Tally& tally) const;
  /// Cleans every track once. With `tally`, adds to that.
  void sweep(Tally* tally = nullptr);

 private:
  void gate(int track, const float* sound, bool is_cleaned, Levels* levels);
  void add_evidence(int track, const Spectra& rest, const std::vector<Spectra>& outputs, Tally& tally) const;

  const TrackSet& set_;
  const Trajectory& trajectory_;
  const Band& band_;
  Index tile_;
  Index before_;
  Spectra references_;                    // With silence around them, as far as any path reaches.
  std::vector<std::vector<Range>> open_;  // For each reference, where it has sound.
};

}  // namespace unmix
