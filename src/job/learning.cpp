#include "job/learning.hpp"

#include <algorithm>

#include "pipeline/learn.hpp"

namespace unmix {
namespace {

Findings learn_on_shared_sound(const AlignedInput& input, Options options) {
  const Diagnosis whole = with_gaps(diagnose(input, options), input);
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
    Learned learned = learn_examined(input, shared, options);
    findings.model = learned.model;
    findings.summary = std::move(learned.summary);
  }
  findings.summary.diagnosis = whole;
  return findings;
}

/// The first useful channel of each file.
std::vector<int> one_for_each_file(const AlignedInput& input, const Findings& findings) {
  std::vector<int> channels;
  for (const int channel : findings.summary.diagnosis.useful) {
    if (channels.empty() || input.file_of(channels.back()) != input.file_of(channel)) channels.push_back(channel);
  }
  return channels;
}

}  // namespace

Findings learn_from(const AlignedInput& input, const Options& options) {
  Findings findings = learn_on_shared_sound(input, options);

  // Someone with a stereo recorder of their own is near two microphones, which does not pass for close-miked.
  Options mono = options;
  mono.channels = one_for_each_file(input, findings);
  const Summary& summary = findings.summary;
  const bool is_our_choice = options.method == Method::automatic && options.channels.empty() &&
                             options.reference.kind == Reference::Kind::automatic;
  const bool may_be_close = summary.mixing == Mixing::room && mono.channels != summary.diagnosis.useful &&
                            summary.sources.size() > 1 &&
                            summary.sources.size() + findings.apart.size() <= mono.channels.size();
  if (!is_our_choice || !may_be_close) return findings;
  Findings close = learn_on_shared_sound(input, mono);
  if (close.summary.mixing != Mixing::close) return findings;
  close.summary.diagnosis = summary.diagnosis;
  close.summary.diagnosis.notes.emplace_back(
      "Each source is near a recorder of its own, so one channel of each file is used.");
  return close;
}

}  // namespace unmix
