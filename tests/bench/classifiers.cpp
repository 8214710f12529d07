// What fit_classifiers.py needs from the library.
//   bench_classifiers separate MIX HOW SOURCES OUT: HOW is a method, or "demixing" or "masking" as the count does them.
//   bench_classifiers features MIX OUTPUTS...: prints a line of JSON for each file of outputs, which is named after its
//   HOW.
#include <filesystem>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "bins/noise_floor.hpp"
#include "core/as_vector.hpp"
#include "diagnosis/excerpt.hpp"
#include "room/features.hpp"
#include "room/quick_separation.hpp"
#include "unmix/io.hpp"
#include "unmix/separate.hpp"

namespace {

using namespace unmix;

// As the count hears them.
Audio prepared(Audio mix) {
  for (int m = 0; m < mix.channels(); ++m) as_vector(mix[m]) *= std::sqrt(mix.frames()) / as_vector(mix[m]).norm();
  return narrow_band(with_noise_floor(std::move(mix)));
}

Audio separated(const Audio& mix, const std::string& how, int sources) {
  if (how == "demixing") return quick_demixing(prepared(mix), sources, 0);
  if (how == "masking") return quick_masking(prepared(mix), sources, 0);
  const std::map<std::string, Method> methods{{"auto", Method::automatic},
                                              {"fastica", Method::fastica},
                                              {"auxiva", Method::auxiva},
                                              {"ilrma", Method::ilrma},
                                              {"fastmnmf", Method::fastmnmf}};
  return separate(mix, {.sources = sources, .method = methods.at(how)}).sources;
}

// As the verdict hears a method that looks at instants.
Audio glimpsed(const Audio& audio) {
  std::vector<int> channels(audio.channels());
  std::iota(channels.begin(), channels.end(), 0);
  return short_sample(audio, channels, short_sample_seconds);
}

void print_features(Audio mix, const std::filesystem::path& file) {
  const std::string name = file.filename();
  Audio outputs = read_audio(file);
  if (name.starts_with("demixing") || name.starts_with("masking")) mix = prepared(std::move(mix));
  if (name.starts_with("fastica")) {
    mix = glimpsed(mix);
    outputs = glimpsed(outputs);
  }
  const Features features = features_of(outputs, mix, mix.channel(0));
  nlohmann::ordered_json json;
  for (const auto& [key, field] : run_features) json["run"][std::string(key)] = features.run.*field;
  for (std::size_t k = 0; k < features.outputs.size(); ++k) {
    for (const auto& [key, field] : output_features) json["outputs"][k][std::string(key)] = features.outputs[k].*field;
  }
  std::cout << json << '\n';
}

}  // namespace

int main(int count, char** words) try {
  if (count < 3) return 2;
  const std::string job = words[1];
  const Audio mix = read_audio(words[2]);
  if (job == "separate" && count == 6) {
    write_audio(words[5], separated(mix, words[3], std::stoi(words[4])));
    return 0;
  }
  if (job != "features") return 2;
  for (int i = 3; i < count; ++i) print_features(mix, words[i]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what();
  return 1;
}
