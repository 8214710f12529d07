#include "pipeline/from_spectra.hpp"

#include "bins/delays.hpp"
#include "core/numbers.hpp"
#include "room/close_miking.hpp"
#include "spectral/bin_algebra.hpp"
#include "spectral/response.hpp"

namespace unmix {
namespace {

std::vector<int> each(const std::vector<Image>& outputs, int Image::*member) {
  std::vector<int> values(outputs.size());
  std::ranges::transform(outputs, values.begin(), member);
  return values;
}

// Sources by useful channels, as recorded, from each source's spectra on every one of those.
template <class Images>
Eigen::MatrixXd powers_of(const Excerpt& excerpt, int sources, const Images& images_of) {
  Eigen::MatrixXd powers(sources, excerpt.useful);
  for (int source = 0; source < sources; ++source) {
    const Spectra images = images_of(source);
    for (int m = 0; m < excerpt.useful; ++m) {
      powers(source, m) =
          Eigen::VectorXf::Map(images.at(m, 0), images.row_stride()).squaredNorm() * square(excerpt.levels[m]);
    }
  }
  return powers;
}

Solution with_outputs(const Excerpt& excerpt, const Options& options, const Eigen::MatrixXd& powers) {
  Solution solution;
  const bool delays = has_delays(excerpt.microphones());
  const std::vector<int> own = delays && powers.rows() <= powers.cols() ? own_microphones(powers) : std::vector<int>();
  solution.sources = static_cast<int>(powers.rows());
  if (delays) solution.summary.mixing = own.empty() ? Mixing::room : Mixing::close;
  solution.outputs = choose_outputs(excerpt, options.reference, powers, own);
  return solution;
}

}  // namespace

Solution solution_from_matrices(const Excerpt& excerpt, const Options& options, const Spectra& spectra,
                                const BinMatrices& demixing) {
  const Spectra separated = product(demixing, some_rows(spectra, 0, excerpt.useful));
  const BinMatrices paths = regression(spectra, separated);
  const auto images_of = [&](int source) {
    BinMatrices alone = paths;
    keep_columns(alone, [&](int /*row*/, Index column) { return column == source; });
    return product(alone, separated);
  };
  Solution solution = with_outputs(excerpt, options, powers_of(excerpt, demixing.rows(), images_of));
  BinMatrices images = chosen_rows(paths, each(solution.outputs, &Image::channel));
  keep_columns(images, [&](int row, Index column) { return column == solution.outputs[row].source; });
  solution.filters = filters_from_stft(product(images, demixing));
  return solution;
}

Solution solution_from_mask(const Excerpt& excerpt, const Options& options, const Spectra& spectra, Mask mask) {
  const Spectra microphones = some_rows(spectra, 0, excerpt.useful);
  const BinMatrices paths = regression(spectra, product(mask.analysis, microphones));
  Eigen::MatrixXd powers = Eigen::MatrixXd::Ones(mask.sources, excerpt.useful);
  const bool may_be_close = options.reference.kind == Reference::Kind::automatic && mask.sources <= excerpt.useful;
  if (may_be_close || options.reference.kind == Reference::Kind::own) {
    std::vector<Image> all(Index{mask.sources} * excerpt.useful);
    for (int i = 0; i < std::ssize(all); ++i) all[i] = {i / excerpt.useful, i % excerpt.useful};
    mask.source_of = each(all, &Image::source);
    mask.synthesis = chosen_rows(paths, each(all, &Image::channel));
    const Spectra images = apply_mask(mask, microphones);
    powers =
        powers_of(excerpt, mask.sources, [&](int k) { return some_rows(images, k * excerpt.useful, excerpt.useful); });
  }
  Solution solution = with_outputs(excerpt, options, powers);
  mask.source_of = each(solution.outputs, &Image::source);
  mask.synthesis = chosen_rows(paths, each(solution.outputs, &Image::channel));
  solution.mask = std::move(mask);
  solution.filters = FilterBank(excerpt.useful, excerpt.useful, 1, 0);
  for (int m = 0; m < excerpt.useful; ++m) solution.filters.filter(m, m)[0] = 1;
  return solution;
}

}  // namespace unmix
