#include <doctest/doctest.h>

#include <fstream>
#include <iterator>

#include "support/samples.hpp"
#include "support/signals.hpp"
#include "unmix/io.hpp"
#include "unmix/model.hpp"

using namespace unmix;

namespace {

std::filesystem::path stored(const std::string& name) {
  return test::sample_path("john").parent_path() / "../tests/model/released" / name;
}

Model stored_model(const std::string& name) {
  std::ifstream file(stored(name + ".model"), std::ios::binary);
  return Model::from_bytes(std::string(std::istreambuf_iterator<char>(file), {}));
}

}  // namespace

TEST_CASE("models that earlier releases wrote give the same sound, also after they are saved again") {
  for (const auto& [name, recording] : {std::pair{"version1_move", "move"},
                                        {"version2_move", "move"},
                                        {"version1_crowd", "crowd"},
                                        {"version2_fastmnmf", "crowd"}}) {
    const std::string model_name = name;
    CAPTURE(model_name);
    const Audio heard = read_audio(stored(std::string(recording) + ".flac"));
    const Model model = stored_model(model_name);
    const Audio sources = apply(model, heard);
    CHECK(test::error_db(sources.channel(0), read_audio(stored(model_name + ".flac"))) < -60);
    CHECK(test::error_db(apply(Model::from_bytes(model.to_bytes()), heard), sources) == -300);
  }
}

TEST_CASE("the time of a move in an earlier release's model is not forced on another recording") {
  const Audio heard = read_audio(stored("move.flac"));
  const Model model = stored_model("version2_move");
  REQUIRE(find_timeline(model, MemoryRecording(heard)).size() == 2);
  const Index later = Index{11} * heard.rate();
  const Timeline timeline = find_timeline(model, MemoryRecording(heard.slice(later, heard.frames() - later)));
  REQUIRE(timeline.size() == 1);
  CHECK(timeline[0].active[0].place == 1);
}
