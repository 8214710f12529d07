// What fit_layout.py needs from the library.
//   bench_layout MIX SEPARATE_FILES: prints the features as JSON, or null if no two channels have a source of their
//   own. SEPARATE_FILES is 1 to take each channel for a file, or else 0.
#include <iostream>
#include <nlohmann/json.hpp>

#include "pipeline/learn_tracks.hpp"
#include "timeline/segments.hpp"
#include "tracks/survey.hpp"
#include "unmix/io.hpp"

int main(int count, char** words) try {
  using namespace unmix;
  if (count != 3) return 2;
  const AudioFile recording(words[1]);
  Diagnosis diagnosis = examine(recording);
  diagnosis.faults = faults_on(diagnosis.useful, diagnosis.faults, recording);
  TrackExcerpt excerpt = track_excerpt_of(recording, diagnosis);
  nlohmann::ordered_json json;
  if (const auto survey = survey_tracks(excerpt, words[2][0] == '1' ? Hint::separate_files : Hint::none)) {
    for (const auto& [name, field] : layout_features) json["features"][std::string(name)] = survey->features.*field;
    json["log_odds"] = log_odds_of_tracks(survey->features);
  }
  std::cout << json << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what();
  return 1;
}
