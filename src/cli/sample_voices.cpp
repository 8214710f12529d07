#include "cli/sample_voices.hpp"

#include "core/embed.hpp"

UNMIX_EMBED(ljspeech, "samples/ljspeech.flac")
UNMIX_EMBED(john, "samples/john.flac")
UNMIX_EMBED(cori, "samples/cori.flac")

namespace unmix::cli {

std::vector<Sample> sample_voices() {
  return {{"ljspeech.flac", ljspeech()}, {"john.flac", john()}, {"cori.flac", cori()}};
}

}  // namespace unmix::cli
