// What fit_conversation.py needs from the library, as JSON.
//   bench_conversation pairs MIX: the candidates' blocks, and how alike they are.
//   bench_conversation traits MIX ONE_PLACE: the blocks and traits of the candidates, joined at that likeness.
//   bench_conversation halves MIX ONE_PLACE: the blocks of each of those cut in two, and how the halves differ.
//   bench_conversation interference MIX: what each talker is up against, loudest first.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>

#include "conversation/cluster_split.hpp"
#include "conversation/covariances.hpp"
#include "conversation/traits.hpp"
#include "pipeline/conversation_verdict.hpp"
#include "timeline/microphone_array.hpp"
#include "unmix/io.hpp"

namespace {

using namespace unmix;

std::vector<std::string> pairs_among(const std::vector<Cluster>& clusters) {
  std::vector<std::string> rows;
  for (const Cluster& cluster : clusters) {
    std::vector<double> alike(clusters.size());
    std::ranges::transform(clusters, alike.begin(), [&](const Cluster& other) { return likeness(cluster, other); });
    rows.push_back(
        fmt::format(R"({{"blocks": [{}], "likeness": [{}]}})", fmt::join(cluster.blocks, ","), fmt::join(alike, ",")));
  }
  return rows;
}

std::vector<std::string> traits_among(const Array& array, const BinMatrices& room, std::vector<Cluster> clusters) {
  std::ranges::stable_sort(clusters, std::greater(), [](const Cluster& one) { return one.blocks.size(); });
  std::vector<std::string> rows;
  for (const Traits& traits : traits_of(array, room, clusters)) {
    rows.push_back(fmt::format(R"({{"blocks": [{}], "traits": {{"coherence": {}, "pitch": {}, "glide": {}, )"
                               R"("modulation": {}, "level": {}, "length": {}, "nearest": {}}}}})",
                               fmt::join(clusters[rows.size()].blocks, ","), traits.coherence, traits.pitch,
                               traits.glide, traits.modulation, traits.level, traits.length, traits.nearest));
  }
  return rows;
}

std::vector<std::string> halves_among(const Array& array, const BinMatrices& room,
                                      const std::vector<Cluster>& clusters) {
  std::vector<std::string> rows;
  for (const Cluster& cluster : clusters) {
    const std::optional<ClusterSplit> halves = split_cluster(array, SignatureScanner(array, room), cluster);
    if (!halves) continue;
    rows.push_back(fmt::format(R"({{"halves": [{{"blocks": [{}]}}, {{"blocks": [{}]}}], )"
                               R"("same_voice": {}, "gap": {}, "likeness": {}}})",
                               fmt::join(halves->first.blocks, ","), fmt::join(halves->second.blocks, ","),
                               halves->same_voice, halves->gap, halves->likeness));
  }
  return rows;
}

std::vector<std::string> interference_among(const Array& array, Conversation& conversation) {
  const std::optional<ConversationAnalysis> analysis = analyse_conversation(array, conversation, {});
  std::vector<Interference> talkers = analysis ? interference_in(*analysis, conversation) : std::vector<Interference>();
  std::ranges::stable_sort(talkers, std::greater(), &Interference::own);
  std::vector<std::string> rows(talkers.size());
  std::ranges::transform(talkers, rows.begin(), [](const Interference& one) {
    return fmt::format(R"({{"own": {}, "everything_else": {}, "overlap": {}, "noise": {}}})", one.own,
                       one.everything_else, one.overlap, one.noise);
  });
  return rows;
}

}  // namespace

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words, words + count);
  const AudioFile recording(arguments.at(2));
  const Diagnosis diagnosis = diagnose(recording);
  Conversation conversation =
      with_microphones_of(join_pieces(recording, diagnosis, {}, {{0, recording.rate()}}, false));
  const Array array = array_of(conversation, recording, offsets_of(diagnosis), diagnosis.faults);
  std::vector<std::string> rows;
  if (arguments[1] == "interference") {
    rows = interference_among(array, conversation);
  } else {
    const BinMatrices room = learn_room(array);
    std::vector<Cluster> clusters = candidates_among(array, scan_for_places(array, room, {}));
    if (arguments[1] != "pairs") join_alike(clusters, std::stod(arguments.at(3)));
    rows = arguments[1] == "traits"   ? traits_among(array, room, clusters)
           : arguments[1] == "halves" ? halves_among(array, room, clusters)
                                      : pairs_among(clusters);
  }
  fmt::print("[{}]\n", fmt::join(rows, ",\n"));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
