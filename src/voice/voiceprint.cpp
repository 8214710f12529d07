#include "voice/voiceprint.hpp"

#include "core/numbers.hpp"
#include "voice/speech_frames.hpp"

namespace unmix {

Voiceprint voiceprint_of(AudioView speech) {
  const SpeechFrames frames = speech_frames(speech);
  std::vector<float> pitches;
  for (Index t = 0; t < frames.pitch.size(); ++t) {
    if (frames.salience[t] > 0.25F) pitches.push_back(frames.pitch[t]);
  }
  if (pitches.empty()) return {};
  std::ranges::sort(pitches);
  return {Eigen::VectorXd::Constant(1, pitches[pitches.size() / 2]),
          static_cast<double>(pitches.size()) * SpeechFrames::hop_seconds};
}

double odds_of_same_voice(const Voiceprint& a, const Voiceprint& b) {
  if (a.seconds == 0 || b.seconds == 0) return 0;
  const double same = 0.01 + 0.02 / a.seconds + 0.02 / b.seconds;
  const double other = same + 0.35;
  return (std::log(other / same) - (a.features - b.features).squaredNorm() * (1 / same - 1 / other)) / 2;
}

}  // namespace unmix
