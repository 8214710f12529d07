#pragma once

#include <string>
#include <vector>

#include "unmix/diagnosis.hpp"
#include "unmix/directions.hpp"
#include "unmix/options.hpp"
#include "unmix/timeline.hpp"

namespace unmix {

/// How the sources reached the microphones.
enum class Mixing {
  instantaneous,  ///< By gains alone, as on a mixing desk.
  room,           ///< With delays and echoes.
  close,          ///< In a room, with a microphone near each source.
};

enum class Verdict { separated, doubtful, failed };

/// How well the separation went, judged without ground truth.
struct Assessment {
  Verdict verdict = Verdict::doubtful;
  std::string reason;
  std::string advice;  ///< What to try. Empty when there is nothing to improve.
};

struct Span {
  double start_seconds = 0;
  double end_seconds = 0;
};

struct SourceSummary {
  int microphone = 0;   ///< Whose sound the output has, counted from 0.
  double level_db = 0;  ///< RMS, relative to full scale.
  std::vector<Span> active;
  std::vector<Bearing> directions{};  ///< In order. None for tracks, mixes by gains and separate recorders.
};

/// The settings that the method used, beside the `Options` that were asked for. 0 where one does not apply.
struct Settings {
  Method method = Method::automatic;
  std::vector<std::string> stages;
  double frame_seconds = 0;
  double filter_seconds = 0;
  int bases = 0;
  int iterations = 0;
  bool masked = false;
};

/// What a run found.
struct Summary {
  Diagnosis diagnosis;
  Mixing mixing = Mixing::instantaneous;
  Settings settings;
  bool converged = true;
  std::vector<double> convergence;  ///< The method's cost, or its step size, after each iteration.
  bool counted = false;             ///< Whether the number of sources was estimated.
  std::vector<SourceSummary> sources;
  Timeline timeline;
  double unexplained = 0;  ///< The share of the reference microphone's energy that is in no source.
  Assessment assessment;
  PlacedArray array{};
  bool is_conversation = false;  ///< Whether people take turns, by whatever method they are separated.
};

}  // namespace unmix
