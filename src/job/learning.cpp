#include "job/learning.hpp"

#include <algorithm>

#include "pipeline/learn.hpp"

namespace unmix {

Findings learn_from(const AlignedInput& input, const Diagnosis& diagnosis, Options options) {
  Diagnosis whole = with_gaps(diagnosis, input);
  Diagnosis shared = whole;
  Findings findings;
  if (options.method == Method::automatic) findings.apart = set_apart(input, shared.useful);
  if (shared.useful.empty()) {
    findings.summary.mixing = Mixing::close;
    findings.summary.assessment = {Verdict::separated, "The files share no sound, so each is one source already.", ""};
  } else {
    const auto channels = static_cast<int>(shared.useful.size());
    if (options.sources > channels)
      options.sources = std::max(channels, options.sources - static_cast<int>(findings.apart.size()));
    std::vector<int> files(input.channels());
    for (int channel = 0; channel < input.channels(); ++channel) files[channel] = input.file_of(channel);
    Learned learned = learn_examined(input, shared, options, std::move(files));
    whole.notes = learned.summary.diagnosis.notes;
    findings.model = learned.model;
    findings.summary = std::move(learned.summary);
  }
  findings.summary.diagnosis = whole;
  return findings;
}

}  // namespace unmix
