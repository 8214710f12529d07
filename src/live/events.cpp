#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/as_vector.hpp"
#include "live/compass.hpp"
#include "live/locator.hpp"
#include "live/recent_audio.hpp"
#include "live/turn_detector.hpp"
#include "unmix/error.hpp"
#include "unmix/live_events.hpp"

namespace unmix {
namespace {

constexpr Index steps_per_piece = 12;  // Delays are measured on pieces of a quarter of a second.
constexpr Index steps_before = 2;      // An onset is told by what came before it.
constexpr Index kept_steps = 2 * steps_per_piece;
// A change of the delays by this share of the array's width is a turn of 14 degrees, about twice what a head sways.
constexpr double least_move = 0.25;
constexpr double least_width_seconds = 180e-6;
constexpr int pieces_to_move = 2;
constexpr int pieces_to_take_a_seat = 10;
constexpr float dead_share = 1e-5F;  // Of the loudest microphone's power.

bool are_known(const std::vector<double>& delays) {
  return std::ranges::any_of(delays, [](double delay) { return std::isfinite(delay); });
}

}  // namespace

class LiveEvents::Follower {
 public:
  Follower(const LiveSeparator& separator, const std::optional<Geometry>& geometry)
      : step_(separator.rate() / TurnDetector::steps_per_second),
        reference_(separator.reference()),
        delay_(separator.delay_frames()),
        microphones_(separator.channels(), delay_ + kept_steps * step_, separator.rate()),
        sources_(separator.sources(), kept_steps * step_, separator.rate()),
        detector_(separator.sources(), separator.rate()),
        used_(separator.channels()),
        talkers_(separator.sources()) {
    std::iota(used_.begin(), used_.end(), 0);
    if (geometry) used_ = compass_.emplace(*geometry, separator.channels()).microphones();
    measure_against(reference_);
  }

  std::vector<LiveEvent> process(AudioView microphones, AudioView sources) {
    if (microphones.channels() != microphones_.channels() || sources.channels() != sources_.channels() ||
        microphones.frames() != sources.frames()) {
      throw Error(fmt::format(
          "events need as many frames of {} microphones as of {} sources, but got {} frames of {} and {} of {}",
          microphones_.channels(), sources_.channels(), microphones.frames(), microphones.channels(), sources.frames(),
          sources.channels()));
    }
    for (Index done = 0, count = 0; done < sources.frames(); done += count) {
      // What comes out before the delay has passed belongs to no input.
      const Index early = delay_ - microphones_.frames();
      count = std::min(sources.frames() - done, early > 0 ? early : step_ - sources_.frames() % step_);
      microphones_.append(microphones.slice(done, count));
      if (early > 0) continue;
      sources_.append(sources.slice(done, count));
      if (sources_.frames() % step_ == 0) finish_step();
    }
    return std::exchange(events_, {});
  }

  std::vector<LiveEvent> finish() {
    for (int source = 0; source < sources_.channels(); ++source) {
      if (talkers_[source].talks) tell(LiveEvent::Kind::stop, source, detector_.turn(source).end * step_);
    }
    return std::exchange(events_, {});
  }

  const std::string& geometry_note() const { return compass_ ? compass_->note() : no_note_; }

 private:
  struct Talker {
    std::unique_ptr<Locator> locator;
    bool talks = false;
    Index next_piece = 0;  ///< The step with which it ends.
    Index told_frame = 0;
    std::vector<double> delays{};  ///< The latest that are believed.
    std::vector<double> told_delays{};
    int away_pieces = 0;
    int intruding_pieces = 0;
  };

  void measure_against(int reference) {
    reference_ = reference;
    std::stable_partition(used_.begin(), used_.end(), [&](int channel) { return channel == reference; });
    for (Talker& talker : talkers_) {
      talker.locator = std::make_unique<Locator>(microphones_, used_, reference);
      talker.told_delays = talker.delays = talker.locator->delays();
    }
  }

  // As the separator does, it takes another microphone in the place of one that has died.
  void replace_dead_reference() {
    const Audio heard = microphones_.excerpt(sources_.frames() - kept_steps * step_, kept_steps * step_);
    const auto power = [&](int channel) {
      const auto samples = as_vector(heard[channel]).array();
      return (samples - samples.mean()).square().sum();
    };
    const float least = dead_share * power(std::ranges::max(used_, {}, power));
    if (power(used_[0]) < least)
      measure_against(*std::ranges::find_if(used_, [&](int channel) { return power(channel) >= least; }));
  }

  void finish_step() {
    if (sources_.frames() / step_ % kept_steps == 0) replace_dead_reference();
    const Index first = sources_.frames() - step_;
    detector_.add(sources_.excerpt(first, step_), microphones_.excerpt(first, step_)[reference_]);
    for (int source = 0; source < sources_.channels(); ++source) follow(source, sources_.frames() / step_);
  }

  void follow(int source, Index steps) {
    Talker& talker = talkers_[source];
    const TurnDetector::Turn& turn = detector_.turn(source);
    const Index length = (steps_before + steps_per_piece) * step_;
    const Index first = sources_.frames() - length;
    if (!turn.is_on) {
      if (talker.talks) tell(LiveEvent::Kind::stop, source, turn.end * step_);
    } else if (!talker.talks) {
      if (!are_known(talker.delays))
        talker.delays = talker.locator->guess(sources_.excerpt(first, length)[source], first);
      talker.next_piece = std::max(steps + 1, turn.first + steps_per_piece);
      tell(LiveEvent::Kind::start, source, turn.first * step_);
    } else if (steps == talker.next_piece) {
      talker.next_piece += steps_per_piece;
      // In its pauses an output holds what is left of the others.
      const bool spoke = turn.end > steps - steps_per_piece + steps_before;
      if (!spoke || !talker.locator->listen(sources_.excerpt(first, length)[source], first)) return;
      if (compass_ && talker.locator->is_sure()) compass_->check(talker.locator->bearings().back());
      if (has_moved(talker)) tell(LiveEvent::Kind::move, source, talker.locator->frame());
    }
  }

  // Without a geometry, the array is at least as wide as the longest delay.
  double width_seconds() const {
    if (compass_ && compass_->note().empty()) return std::max(least_width_seconds, compass_->width_seconds());
    double width = least_width_seconds;
    for (const Talker& talker : talkers_) width = std::max(width, delay_span(talker.told_delays));
    return width;
  }

  bool is_near(const std::vector<double>& delays, const Talker& talker) const {
    return are_known(talker.told_delays) && delay_span(delays, talker.told_delays) <= least_move * width_seconds();
  }

  // A move must last, since the delays flicker while two share an output. Sound from where another talker sits is more
  // often theirs, on the wrong output, than a move.
  bool has_moved(Talker& talker) const {
    const std::vector<double>& heard = talker.locator->delays();
    const bool is_placed = are_known(talker.told_delays);
    const bool is_away = is_placed && !is_near(heard, talker);
    const bool intrudes =
        is_away && std::ranges::any_of(talkers_, [&](const Talker& one) { return is_near(heard, one); });
    talker.away_pieces = is_away ? talker.away_pieces + 1 : 0;
    talker.intruding_pieces = intrudes ? talker.intruding_pieces + 1 : 0;
    if (intrudes && talker.intruding_pieces < pieces_to_take_a_seat) return false;
    if (is_away && (talker.away_pieces < pieces_to_move || !talker.locator->is_sure())) return false;
    talker.away_pieces = 0;
    talker.delays = heard;
    return is_away || !is_placed;
  }

  void tell(LiveEvent::Kind kind, int source, Index frame) {
    Talker& talker = talkers_[source];
    talker.talks = kind != LiveEvent::Kind::stop;
    talker.told_frame = std::max(talker.told_frame, frame);
    talker.told_delays = talker.delays;
    events_.push_back({kind, static_cast<double>(talker.told_frame) / sources_.rate(), source, talker.told_delays,
                       compass_ ? compass_->azimuth_degrees(talker.told_delays) : std::nullopt});
  }

  Index step_;
  int reference_;
  Index delay_;
  RecentAudio microphones_;
  RecentAudio sources_;  // In step with the microphones, and so shorter by the delay.
  TurnDetector detector_;
  std::optional<Compass> compass_;
  std::string no_note_;
  std::vector<int> used_;  // The delays count from the first.
  std::vector<Talker> talkers_;
  std::vector<LiveEvent> events_;
};

LiveEvents::LiveEvents(const LiveSeparator& separator, const std::optional<Geometry>& geometry)
    : follower_(std::make_unique<Follower>(separator, geometry)) {}
LiveEvents::LiveEvents(LiveEvents&& other) noexcept = default;
LiveEvents& LiveEvents::operator=(LiveEvents&& other) noexcept = default;
LiveEvents::~LiveEvents() = default;

std::vector<LiveEvent> LiveEvents::process(AudioView microphones, AudioView sources) {
  return follower_->process(microphones, sources);
}
std::vector<LiveEvent> LiveEvents::finish() { return follower_->finish(); }
const std::string& LiveEvents::geometry_note() const { return follower_->geometry_note(); }

}  // namespace unmix
