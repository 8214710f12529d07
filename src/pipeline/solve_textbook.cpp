#include "bins/noise_floor.hpp"
#include "bins/textbook.hpp"
#include "pipeline/from_spectra.hpp"
#include "room/count.hpp"
#include "room/initialisation.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {

Solution solve_by_textbook(const Excerpt& excerpt, const Options& options) {
  const Stft stft = options.frame_seconds > 0 ? Stft::of_seconds(options.frame_seconds, excerpt.audio.rate())
                                              : start_frames(excerpt.audio);
  const Spectra spectra = stft.analyse(with_noise_floor(excerpt.audio));
  const int sources = options.sources > 0 ? options.sources : count_sources(excerpt.microphones(), options.seed);
  TextbookResult result = run_textbook_method(some_rows(spectra, 0, excerpt.useful), sources, options);

  Solution solution = result.shares
                          ? solution_from_mask(excerpt, options, spectra,
                                               {sources, std::move(result.demixing), std::move(*result.shares), {}, {}})
                          : solution_from_matrices(excerpt, options, spectra, result.demixing);
  solution.summary.settings = result.settings;
  solution.summary.settings.frame_seconds = static_cast<double>(stft.size()) / excerpt.audio.rate();
  solution.summary.convergence = result.steps;
  return solution;
}

}  // namespace unmix
