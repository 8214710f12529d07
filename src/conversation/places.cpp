#include "conversation/places.hpp"

#include <numeric>
#include <utility>

#include "conversation/cluster_split.hpp"
#include "conversation/covariances.hpp"
#include "conversation/fitted_weights.hpp"
#include "core/parallel.hpp"

namespace unmix {
namespace {

constexpr double maybe = -2;  // Log odds.

double log_odds_of_talker(const Traits& traits) {
  const Traits& weights = conversation_weights::talker;
  return weights.bias + weights.coherence * traits.coherence + weights.pitch * traits.pitch +
         weights.glide * traits.glide + weights.modulation * traits.modulation + weights.level * traits.level +
         weights.length * traits.length + weights.nearest * traits.nearest;
}

// Whether one half is where a talker from another place joins in.
bool holds_overlap(const ClusterSplit& halves, const Cluster& whole, const std::vector<Cluster>& voices) {
  return std::ranges::any_of(voices, [&](const Cluster& other) {
    return &other != &whole && !were_split(other, whole) &&
           std::abs(likeness(halves.first, other) - likeness(halves.second, other)) > conversation_weights::one_place;
  });
}

}  // namespace

std::vector<Cluster> candidates_among(const Array& array, std::vector<Cluster> clusters) {
  constexpr double beyond_doubt = 0.62;
  join_alike(clusters, beyond_doubt);
  std::erase_if(clusters, [](const Cluster& one) { return one.longest_run() < 3 * block_frames; });
  if (clusters.size() < 2) return clusters;
  parallel_for(std::ssize(clusters), [&](Index i) {
    clusters[i].voice = voiceprint_of(sampled_audio(array, clusters[i].runs(), 12).channel(0));
  });
  return clusters;
}

Places choose_places(const Array& array, const BinMatrices& room, std::vector<Cluster> candidates, double one_place) {
  join_alike(candidates, one_place);
  Places places;
  // One place is no conversation, unless it has lasted long enough to be parted.
  if (candidates.size() < 2 && (candidates.empty() || candidates[0].blocks.size() < 40)) return places;
  std::ranges::stable_sort(candidates, std::greater(), [](const Cluster& one) { return one.blocks.size(); });
  const std::vector<Traits> traits = traits_of(array, room, candidates);
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const double odds = log_odds_of_talker(traits[i]);
    // A second and a half is the least that a place can be learned from.
    const bool is_voice = odds > 0 && candidates[i].blocks.size() >= 4 && std::ssize(places.voices) < most_places;
    places.has_stray |= !is_voice && odds > maybe;
    // What is near a talker's place would take that talker's sound.
    const bool is_noise = odds <= maybe && traits[i].nearest < one_place / 2 && std::ssize(places.noises) < most_places;
    if (is_voice || is_noise) (is_voice ? places.voices : places.noises).push_back(std::move(candidates[i]));
  }
  std::ranges::sort(places.voices, {}, [](const Cluster& one) { return one.blocks[0]; });
  return places;
}

bool split_shared_places(const Array& array, const BinMatrices& room, Places& places) {
  using namespace conversation_weights;
  // The odds were fitted where shared places are common, and a person's voice changes more in life than in reading.
  constexpr double convincing = 2;
  constexpr double likely = 1;
  const SignatureScanner scanner(array, room);
  std::vector<Cluster>& voices = places.voices;
  const std::size_t before = voices.size();
  std::vector<std::size_t> unseen(before);
  std::iota(unseen.begin(), unseen.end(), 0);
  while (!unseen.empty()) {
    const std::vector<std::size_t> round = std::exchange(unseen, {});
    std::vector<std::optional<ClusterSplit>> cuts(round.size());
    parallel_for(std::ssize(round), [&](Index i) { cuts[i] = split_cluster(array, scanner, voices[round[i]]); });
    for (std::size_t i = 0; i < round.size(); ++i) {
      std::optional<ClusterSplit>& halves = cuts[i];
      Cluster& whole = voices[round[i]];
      if (!halves || holds_overlap(*halves, whole, voices)) continue;
      const double odds = two_people + two_people_by_voice * halves->same_voice + two_people_by_gap * halves->gap +
                          two_people_by_likeness * halves->likeness;
      whole.may_be_two = odds > likely || likeness(halves->first, halves->second) < one_place;
      if (odds < convincing || std::ssize(voices) == most_places) continue;
      share_out(scanner, whole, *halves);
      halves->first.family = halves->second.family = whole.family != 0 ? whole.family : static_cast<int>(voices.size());
      unseen.insert(unseen.end(), {round[i], voices.size()});
      whole = std::move(halves->first);
      voices.push_back(std::move(halves->second));
    }
  }
  std::ranges::sort(voices, {}, [](const Cluster& one) { return one.blocks[0]; });
  return voices.size() > before;
}

}  // namespace unmix
