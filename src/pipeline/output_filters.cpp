#include "pipeline/output_filters.hpp"

#include "core/statistics.hpp"
#include "room/band_reassignment.hpp"
#include "room/direct_sound.hpp"
#include "room/projection_back.hpp"
#include "room/rumble.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/convolver.hpp"
#include "spectral/fft.hpp"
#include "spectral/response.hpp"

namespace unmix {
namespace {

// From the sources to the outputs, given the paths from the sources to each output's microphone. Each source gets
// the shares that it owns. Rumble is shared out equally, which errs least, but for its `direct` part.
BinMatrices images_of(BinMatrices paths, const std::vector<Image>& outputs, const std::vector<RealGrid>& owned,
                      RealGrid rumble, RealGrid direct) {
  BinMatrices shared = paths;
  RealGrid rest = rumble;
  as_array(rest) = 1 - as_array(rumble);
  scale_rows(paths, rest);
  as_array(rumble) -= as_array(direct);
  scale_rows(shared, rumble);
  for (int row = 0; row < paths.rows(); ++row) {
    BinMatrices parts = adjoint(some_rows(paths, row, 1));
    scale_rows(parts, owned[outputs[row].source]);
    std::ranges::copy(adjoint(parts).values(), paths.at(row, 0));
  }
  as_array(paths) += as_array(shared) / static_cast<float>(paths.columns());
  return paths;
}

// The rumble that can go from the microphones straight to the outputs. By way of the demixing it would set filters
// ringing that were fitted to nothing but hiss. Spare microphones are worth that, for they take out much of it.
RealGrid direct_rumble(const std::vector<Image>& outputs, const FilterBank& demixing, AudioView audio) {
  if (std::ranges::max(outputs, {}, &Image::channel).channel >= demixing.inputs) return rumble_share(audio, 0);
  return rumble_share(audio, demixing.inputs > demixing.outputs ? lowest_voice_hz : highest_rumble_hz);
}

// With every source on every microphone, filters of one length would take memory by the square of the channels. More
// microphones can do with shorter ones.
Index taps_to_keep(Index path_taps, int microphones) {
  constexpr int most_at_full_length = 8;
  return path_taps * 3 / 2 * most_at_full_length / std::max(microphones, most_at_full_length);
}

}  // namespace

FilterBank output_filters(const std::vector<Image>& outputs, const FilterBank& demixing, AudioView audio,
                          bool dereverb) {
  std::vector<int> heard_at;
  std::vector<int> rows;
  for (const Image& image : outputs) {
    if (std::ranges::count(heard_at, image.channel) == 0) heard_at.push_back(image.channel);
    rows.push_back(index_of(heard_at, image.channel));
  }
  Audio targets = Audio::uninitialised(static_cast<int>(heard_at.size()), audio.frames(), audio.rate());
  for (int k = 0; k < targets.channels(); ++k) copy_frames(audio.channel(heard_at[k]), 0, targets.channel(k));

  const AudioView input = audio.channel(0, demixing.inputs);
  const FilterBank paths =
      dereverb ? paths_to_direct_sound(demixing, audio, heard_at) : paths_to_microphones(demixing, input, targets);

  const Index taps = paths.taps + demixing.taps;
  const Index size = next_fft_size(taps);
  BinMatrices response = chosen_rows(response_of(paths, size), rows);
  BinMatrices straight = identity(1, response.bins(), 1);
  const std::vector<RealGrid> owned = owned_shares(convolve(image_filters(demixing, paths), input));
  const RealGrid direct = direct_rumble(outputs, demixing, audio);
  response = images_of(std::move(response), outputs, owned, rumble_share(audio), direct);
  scale_rows(straight, direct);
  as_array(straight) /= static_cast<float>(demixing.outputs);
  const bool on_every_microphone = std::ssize(outputs) > std::max(demixing.outputs, demixing.inputs);
  const Index kept = taps_to_keep(paths.taps, on_every_microphone ? demixing.inputs : 1);
  FilterBank filters(response.rows(), demixing.inputs, kept, kept * 7 / 16);
  const BinMatrices demixing_response = response_of(demixing, size);
  for (int output = 0; output < filters.outputs; ++output) {
    BinMatrices whole = product(some_rows(response, output, 1), demixing_response);
    const int microphone = outputs[output].channel;
    for (Index bin = 0; microphone < demixing.inputs && bin < whole.bins(); ++bin) {
      whole.set(0, bin, microphone, whole.get(0, bin, microphone) + straight.get(0, bin));
    }
    std::ranges::copy(trimmed(taps_of(whole, taps, paths.lead + demixing.lead), kept, filters.lead).coefficients,
                      filters.filter(output, 0).data());
  }
  return filters;
}

}  // namespace unmix
