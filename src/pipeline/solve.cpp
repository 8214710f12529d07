#include "bins/delays.hpp"
#include "pipeline/requests.hpp"
#include "pipeline/solution.hpp"
#include "pipeline/to_model.hpp"
#include "pipeline/verdict.hpp"
#include "room/count.hpp"

namespace unmix {
namespace {

// Only a source on every microphone leaves room for doubt: with one to spare, the count would have gone on.
bool may_be_underdetermined(const Solution& solution, const Excerpt& excerpt) {
  return solution.sources == excerpt.useful && solution.sources >= 2 &&
         solution.sources <= most_underdetermined_microphones;
}

}  // namespace

Solution solve(const Excerpt& excerpt, const Options& options) {
  if (looks_at_instants(options.method)) return solve_instantaneous(excerpt, options);
  if (works_on_spectra(options.method)) return solve_by_textbook(excerpt, options);
  if (options.sources > excerpt.useful) return solve_underdetermined(excerpt, options);
  Solution solution =
      has_delays(excerpt.microphones()) ? solve_room(excerpt, options) : solve_instantaneous(excerpt, options);
  if (options.sources > 0 || !may_be_underdetermined(solution, excerpt)) return solution;

  const Audio outputs = outputs_of(solution, excerpt);
  const UnderdeterminedCount beyond =
      count_underdetermined(excerpt.microphones(), features_of(solution, excerpt, outputs, options), options.seed);
  if (beyond.sources > solution.sources && options.linear) {
    solution.log_odds_of_more = std::numeric_limits<double>::infinity();
    return solution;
  }
  if (beyond.sources > solution.sources) {
    Options counted = options;
    counted.sources = beyond.sources;
    solution = solve_underdetermined(excerpt, counted);
  }
  solution.log_odds_of_more = beyond.log_odds_of_more;
  return solution;
}

}  // namespace unmix
