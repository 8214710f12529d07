#include "unmix/report.hpp"

namespace unmix {

const char* name_of(Method method) {
  switch (method) {
    case Method::automatic:
      return "auto";
    case Method::fastica:
      return "fastica";
    case Method::infomax:
      return "infomax";
    case Method::kurtosis:
      return "kurtosis";
    case Method::map:
      return "map";
    case Method::auxiva:
      return "auxiva";
    case Method::ilrma:
      return "ilrma";
    case Method::fastmnmf:
      return "fastmnmf";
  }
  return "";
}

const char* name_of(Mixing mixing) {
  switch (mixing) {
    case Mixing::instantaneous:
      return "instantaneous";
    case Mixing::room:
      return "room";
    case Mixing::close:
      return "close";
  }
  return "";
}

const char* name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::separated:
      return "separated";
    case Verdict::doubtful:
      return "doubtful";
    case Verdict::failed:
      return "failed";
  }
  return "";
}

const char* name_of(ChannelState state) {
  switch (state) {
    case ChannelState::useful:
      return "useful";
    case ChannelState::unpicked:
      return "unpicked";
    case ChannelState::silent:
      return "silent";
    case ChannelState::hiss:
      return "hiss";
    case ChannelState::copy:
      return "copy";
    case ChannelState::mix:
      return "mix";
    case ChannelState::not_finite:
      return "not finite";
    case ChannelState::timecode:
      return "timecode";
  }
  return "";
}

}  // namespace unmix
