#include "tracks/survey.hpp"

#include "core/as_vector.hpp"
#include "kernels/bleed.hpp"
#include "tracks/late_paths.hpp"

namespace unmix {
namespace {

class Scaled final : public Recording {
 public:
  explicit Scaled(const TrackExcerpt& excerpt) : excerpt_(excerpt) {}
  int channels() const override { return excerpt_.tracks->channels(); }
  Index frames() const override { return excerpt_.tracks->frames(); }
  int rate() const override { return excerpt_.tracks->rate(); }
  void read(Index first, MutableAudioView block) const override {
    excerpt_.tracks->read(first, block);
    for (int track = 0; track < channels(); ++track) as_vector(block[track]) *= excerpt_.gains[track];
  }

 private:
  const TrackExcerpt& excerpt_;
};

// For each owner alike, `count` stretches of `length` samples from all over the time in which it leads, in order.
std::vector<Piece> pieces_of(const TrackOwners& owners, const LevelProbes& probes, Index count, Index length,
                             Index frames) {
  if (count * length * std::ssize(owners.all()) >= frames) return {{0, frames}};
  std::vector<Index> starts;
  for (const int owner : owners.all()) {
    const std::vector<Index> leading = owners.leading(owner);
    for (Index i = 0; i < count && !leading.empty(); ++i) {
      const Index middle = probes.start_of(leading[(2 * i + 1) * std::ssize(leading) / (2 * count)]);
      starts.push_back(std::clamp<Index>(middle - length / 2, 0, frames - length));
    }
  }
  std::ranges::sort(starts);
  std::vector<Piece> pieces;
  for (const Index start : starts) {
    if (pieces.empty() || pieces.back().first + pieces.back().frames < start) pieces.push_back({start, 0});
    pieces.back().frames = start + length - pieces.back().first;
  }
  return pieces.empty() ? std::vector{Piece{0, length}} : pieces;
}

// More sound teaches more postures. The number of tracks bounds the memory.
std::vector<Range> runs_for(const TrackOwners& owners, const LevelProbes& probes, const TrackExcerpt& excerpt) {
  const double seconds =
      std::clamp(480.0 / excerpt.tracks->channels(), 60.0, 120.0) / static_cast<double>(owners.all().size());
  const Index count = std::lround(std::ceil(seconds / 6));
  const Index length = std::lround(seconds / static_cast<double>(count) * excerpt.tracks->rate());
  const Index hop = excerpt.framing.stft.hop();
  std::vector<Range> runs;
  for (const Piece& piece : pieces_of(owners, probes, count, length, excerpt.tracks->frames()))
    runs.push_back({piece.first / hop, ceil_div(piece.frames, hop)});
  return runs;
}

constexpr double low_isolation_db = 20;
constexpr double faintest = 1e-6;  // Of the bleed that is worth a path.

// A channel with no source of its own is idle if it was recorded well below the others, and then loses them all.
// Otherwise it was meant to have what it has: the other half of a pair keeps that pair's source, and a boom all.
std::vector<Link> links_to(int track, const TrackOwners& owners, const std::vector<float>& gains,
                           std::vector<int>& shared) {
  constexpr double idle = 0.25;
  constexpr std::size_t most_links = 7;
  std::vector<Link> links;
  for (const int owner : owners.all()) {
    if (owner != track) links.push_back({owner, track, owners.bleed(owner, track)});
  }
  const auto is_strong = [&](const Link& link) {
    return link.bleed * square(double{gains[link.from]} / gains[track]) > idle;
  };
  const auto is_twin = [&](const Link& link) { return owners.all().size() > 1 && owners.is_twin(track, link.from); };
  if (!owners.has(track) && (std::erase_if(links, is_twin) > 0 || std::ranges::any_of(links, is_strong))) {
    shared.push_back(track);
    if (links.size() == owners.all().size()) return {};
  }
  std::ranges::stable_sort(links, std::greater(), &Link::bleed);
  links.resize(std::min(links.size(), most_links));
  return links;
}

// Tracks that have nothing of each other at times, and yet clearly share sound at others, went through noise gates. One
// such track alone is a direct input, and what it shares is its own.
void allow_for_gates(const Band& low, std::vector<Link>& links, TrackExcerpt& excerpt) {
  constexpr double beyond_doubt = 5;
  constexpr double usual_bleed = 0.03;
  excerpt.open = Eigen::ArrayXXf::Ones(low.frames(), low.heard.rows());
  const std::vector<Link> measured = links;
  for (Link& link : links) {
    const Link* back = link_between(link.to, link.from, measured);
    if (link.evidence < beyond_doubt || back == nullptr || std::max(link.bleed, back->bleed) > faintest) continue;
    link.bleed = usual_bleed;
    Eigen::ArrayXf power = Eigen::ArrayXf::Zero(low.frames());
    Eigen::ArrayXf part(low.frames());
    for (Index tile = 0; tile < low.heard.tiles(); ++tile) {
      kernels::frame_powers(low.heard.at(link.to, tile), low.frames(), part.data());
      power += part;
    }
    excerpt.open.col(link.to) = (power > 1e-3F * power.mean()).cast<float>();
  }
}

// Two who always play together seem by their levels to bleed. A filter of that strength would take out the notes that
// they have in common.
void drop_unheard(std::vector<Link>& links) {
  constexpr double beyond_chance = 2;
  std::erase_if(links, [](const Link& link) { return link.evidence < beyond_chance; });
}

}  // namespace

std::optional<TrackSurvey> survey_tracks(TrackExcerpt& excerpt, Hint hint) {
  const bool told = hint == Hint::told;
  const Scaled scaled(excerpt);
  const LevelProbes probes(scaled, excerpt.faults);
  const TrackOwners owners(probes, told);
  if (!told && owners.all().size() < 2) return {};

  excerpt.runs = runs_for(owners, probes, excerpt);
  TrackSurvey survey{owners.all(),
                     {},
                     pieces_of(owners, probes, 4, scaled.rate(), scaled.frames()),
                     {{}, excerpt.gains, RealGrid(scaled.channels(), excerpt.framing.tiles * tile_bins, 1), {}},
                     excerpt.band(0, excerpt.framing.low_tiles)};
  std::vector<Link> links;
  for (int track = 0; track < scaled.channels(); ++track)
    std::ranges::copy(links_to(track, owners, excerpt.gains, survey.shared), std::back_inserter(links));
  // An echo of up to a second each way is two seconds late, once the files have been aligned on the other.
  find_lags(survey.low, excerpt.runs, std::min(excerpt.framing.frames_in(2.1), survey.low.frames() / 4), links);
  allow_for_gates(survey.low, links, excerpt);
  drop_unheard(links);
  survey.features = layout_features_of(probes, owners, links, hint == Hint::separate_files);
  for (const Link& link : links) {
    // What is near even between two tracks is taken for bleed in neither.
    const Link* back = link_between(link.to, link.from, links);
    const double even = back == nullptr ? HUGE_VAL : std::sqrt(link.bleed / back->bleed);
    const double level = std::min(3 * link.bleed, 0.15 * even);
    if (!(link.bleed > faintest && std::isfinite(level) && level > 0)) continue;
    BleedPath& path = survey.set.paths.emplace_back(
        new_path(link.from, link.to, link.lag, static_cast<float>(level), excerpt.framing));
    const double delay = owners.delay(link.from, link.to);
    if (link.lag == 0 && std::isfinite(delay) && owners.isolation_db(link.from, link.to) < low_isolation_db)
      set_direct_sound(std::sqrt(link.bleed), delay, excerpt.framing, path);
  }
  return survey;
}

}  // namespace unmix
