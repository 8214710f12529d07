#include <algorithm>

#include "core/heartbeat.hpp"
#include "core/linear_algebra.hpp"
#include "job/learning.hpp"
#include "projection/whitening.hpp"

namespace unmix {
namespace {

/// From stretches spread evenly over a long recording, or from all of a short one.
std::vector<double> principal_shares(const Recording& recording, const Diagnosis& diagnosis) {
  const auto& channels = diagnosis.channels;
  if (channels.size() < 2 || std::ranges::count(channels, ChannelState::not_finite, &ChannelDiagnosis::state) != 0) {
    return {};
  }
  const double peak = std::ranges::max(channels, {}, &ChannelDiagnosis::peak).peak;
  if (peak == 0) return {};
  constexpr Index stretches = 256;
  constexpr Index stretch = 1024;
  Audio audio = recording.excerpt(0, std::min(recording.frames(), stretches * stretch));
  for (Index index = 1; audio.frames() < recording.frames() && index < stretches; ++index) {
    recording.read(recording.frames() * index / stretches, audio.slice(index * stretch, stretch));
  }
  for (int channel = 0; channel < audio.channels(); ++channel) {
    for (float& sample : audio[channel]) sample = static_cast<float>(sample / peak);
  }
  const Eigen::VectorXd variances = symmetric_eigen(moments(audio).covariance).values.cwiseMax(0);
  std::vector<double> shares;
  for (Index index = 0; variances[0] > 0 && index < variances.size(); ++index) {
    shares.push_back(variances[index] / variances.sum());
  }
  return shares;
}

}  // namespace

Inspection inspect_files(const Input& input, const Options& options) {
  Inspection inspection;
  with_heartbeat(options, [&](const Options& watched) {
    const AlignedInput aligned(input, watched.progress, AlignedInput::Purpose::describing);
    inspection.input = aligned.summary();
    inspection.diagnosis = examine(aligned, watched);
    if (!aligned.obstacle().empty()) inspection.diagnosis.obstacle = aligned.obstacle();
    inspection.components = principal_shares(aligned, inspection.diagnosis);
    if (inspection.diagnosis.obstacle.empty()) {
      Findings findings = learn_from(aligned, inspection.diagnosis, watched);
      for (const int channel : findings.apart) findings.summary.sources.push_back({channel, 0, {}});
      inspection.summary = std::move(findings.summary);
    }
    for (std::size_t file = 0; file < input.files.size(); ++file) {
      if (inspection.input.clocks[file].shares_sound) continue;
      inspection.input.notes.push_back(inspection.input.files[file].name + " shares no sound with the other files.");
    }
  });
  return inspection;
}

}  // namespace unmix
