#include "bins/textbook.hpp"

#include "bins/low_rank_model.hpp"
#include "bins/spherical_model.hpp"
#include "bins/update_rules.hpp"
#include "bins/whitening.hpp"
#include "spectral/bin_algebra.hpp"

namespace unmix {
namespace {

// Time grows with the cube of the channels, and weaker components than these add little.
constexpr int most_components = 8;

Settings settings_for(const Options& options) {
  const auto chosen = [](int asked, int usual) { return asked > 0 ? asked : usual; };
  if (options.method == Method::auxiva)
    return {.method = options.method, .stages = {"auxiva"}, .iterations = chosen(options.iterations, 60)};
  const bool masked = options.method == Method::fastmnmf;
  return {.method = options.method,
          .stages = {masked ? "fastmnmf" : "ilrma"},
          .bases = chosen(options.bases, masked ? 8 : 2),
          .iterations = chosen(options.iterations, 100),
          .masked = masked};
}

// The loop works on whitened spectra, so the microphones are the colouring matrix, at a power of about 1.
BinMatrices microphones_from(BinMatrices colour) {
  as_array(colour) /=
      std::sqrt(as_array(colour).square().sum() / static_cast<float>(colour.bins() * colour.rows())) + 1e-30F;
  return colour;
}

}  // namespace

TextbookResult run_textbook_method(const Spectra& spectra, int sources, const Options& options) {
  TextbookResult result{.demixing = {}, .shares = {}, .settings = settings_for(options), .steps = {}};
  const int size =
      options.method == Method::ilrma ? sources : std::min(spectra.rows(), std::max(sources, most_components));
  const BinWhitening whitening = principal_components(covariance(spectra, spectra), size);
  const Spectra white = product(whitening.whiten, spectra);
  const bool principal = (options.method == Method::fastmnmf ? size : sources) < spectra.rows();
  BinMatrices demixing = principal ? identity(size, white.bins(), size) : microphones_from(whitening.colour);

  BinMatrices before = demixing;
  ProjectEachBin rule;
  const auto run = [&](SourceModel& model) {
    demix(white, model, rule, result.settings.iterations, demixing, [&](int done) {
      result.steps.push_back((as_array(demixing) - as_array(before)).matrix().norm() /
                             as_array(demixing).matrix().norm());
      before = demixing;
      if (options.progress) options.progress("learning", static_cast<double>(done) / result.settings.iterations);
    });
  };
  if (options.method == Method::auxiva) {
    SphericalModel model(options.prior, sources);
    run(model);
  } else {
    Random random(options.seed);
    LowRankModel model({sources, result.settings.bases, result.settings.masked}, white, random);
    run(model);
    if (result.settings.masked) result.shares = {model.bases(), model.gains()};
  }
  result.demixing = product(some_rows(demixing, 0, result.shares ? size : sources), whitening.whiten);
  return result;
}

}  // namespace unmix
