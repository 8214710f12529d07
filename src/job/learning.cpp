#include "job/learning.hpp"

#include <algorithm>
#include <numeric>

#include "job/overlap.hpp"

namespace unmix {
namespace {

Findings findings_from(Learned learned) { return {learned.model, std::move(learned.summary), {}}; }

Findings learn_on_shared_sound(const AlignedInput& input, Options options) {
  std::vector<int> all(input.channels());
  std::iota(all.begin(), all.end(), 0);
  const bool all_share = std::ranges::all_of(input.summary().clocks, &Clock::shares_sound);
  const bool leaves_apart = !all_share && options.method == Method::automatic;
  if (!leaves_apart && !Overlap(input, all).hides_anything()) return findings_from(learn(input, options));

  // The method is going to see only some of the channels or some of the time, but all must be examined.
  const Diagnosis whole = diagnose(input, options);
  options.channels = whole.useful;
  const std::vector<int> apart = leaves_apart ? set_apart(input, options.channels) : std::vector<int>();
  Findings findings;
  if (options.channels.empty()) {
    findings.summary.mixing = Mixing::close;
    findings.summary.assessment = {Verdict::separated, "The files share no sound, so each is one source already.", ""};
  } else {
    const auto shared = static_cast<int>(options.channels.size());
    if (options.sources > shared) options.sources = std::max(shared, options.sources - static_cast<int>(apart.size()));
    findings = findings_from(learn(Overlap(input, options.channels), options));
  }
  findings.apart = apart;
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
