#include "pipeline/solution.hpp"

#include "core/statistics.hpp"

namespace unmix {
namespace {

// As is one panned hard right: its output at the first channel would be silence.
bool is_missing_from_first(const Excerpt& excerpt, const Eigen::RowVectorXd& powers) {
  const Eigen::ArrayXd shares = powers.transpose().array() / excerpt.levels.head(powers.size()).array().square();
  return shares[0] < 1e-3 * shares.maxCoeff();
}

}  // namespace

std::vector<Image> choose_outputs(const Excerpt& excerpt, const Reference& reference, const Eigen::MatrixXd& powers,
                                  const std::vector<int>& own) {
  const auto place_of = [&](int channel) { return index_of(excerpt.channels, channel); };
  std::vector<Image> outputs;
  for (int source = 0; source < powers.rows(); ++source) {
    if (reference.kind == Reference::Kind::all) {
      for (int channel = 0; channel < excerpt.audio.channels(); ++channel)
        outputs.push_back({source, place_of(channel)});
      continue;
    }
    int channel = 0;
    if (reference.kind == Reference::Kind::own || is_missing_from_first(excerpt, powers.row(source)))
      powers.row(source).maxCoeff(&channel);
    if (!own.empty()) channel = own[source];
    if (reference.kind == Reference::Kind::microphone) channel = place_of(reference.microphone);
    outputs.push_back({source, channel});
  }
  return outputs;
}

}  // namespace unmix
