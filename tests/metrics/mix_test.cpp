#include "unmix/mix.hpp"

#include <doctest/doctest.h>

#include <complex>
#include <numbers>

#include "core/numbers.hpp"
#include "support/samples.hpp"
#include "unmix/error.hpp"

using namespace unmix;

TEST_CASE("a matrix is read however people write it") {
  const Gains expected{{1, -0.5}, {0.25, 2}};
  for (const char* text :
       {"1,-0.5;0.25,2", " 1 -0.5 ; +.25 2e0 ;", "1, -0.5\r\n0.25, 2\r\n", "[[1, -0.5], [0.25, 2]]",
        "[[ 1.   -0.5 ]\n [ 0.25  2.  ]]", "1;-0.5\n0.25;2", "1,0; -0,5;\r\n0,25; 2;\r\n", "1,-0.5;\n0.25,2;\n"}) {
    CHECK_MESSAGE(parse_gains(text) == expected, text);
  }
  for (const char* text : {"", ";", "1,2;3", "1,x", "nan", "inf", "1e99", "1.2.3", "+-1", "0,5 1;1 0,5"}) {
    CHECK_THROWS_AS_MESSAGE(parse_gains(text), Error, text);
  }
}

TEST_CASE("mixing by a matrix weights and adds the sources") {
  const Audio sources = test::voices(2, 1);
  const Audio mixture = mix(sources, {{1, 0.5}, {-2, 0}, {0, 3}});
  REQUIRE(mixture.channels() == 3);
  for (Index frame = 0; frame < sources.frames(); frame += 97) {
    CHECK(mixture[0][frame] == doctest::Approx(sources[0][frame] + 0.5 * sources[1][frame]));
    CHECK(mixture[1][frame] == -2 * sources[0][frame]);
    CHECK(mixture[2][frame] == 3 * sources[1][frame]);
  }
  CHECK_THROWS_AS(mix(sources, Gains{{1, 2, 3}}), Error);
}

TEST_CASE("mixing through responses is convolution") {
  const Audio sources = test::voices(2, 2);
  const auto responses = impulse_responses(random_room(3, 2, 5), sources.rate());
  const Mixture mixture = mix(sources, responses);
  const Audio truth = mixture.truth(2);
  for (Index frame = 0; frame < sources.frames(); frame += 499) {
    double sum = 0;
    for (int source = 0; source < 2; ++source) {
      double image = 0;
      for (Index tap = 0; tap < std::min(frame + 1, responses[source].frames()); ++tap) {
        image += responses[source][2][tap] * sources[source][frame - tap];
      }
      CHECK(std::abs(truth[source][frame] - image) < 1e-5);
      sum += image;
    }
    CHECK(std::abs(mixture.microphones[2][frame] - sum) < 1e-5);
  }
  CHECK_THROWS_AS(mix(sources, std::span(responses).first(1)), Error);
}

TEST_CASE("a room without echoes delays and attenuates by distance") {
  const Room room{.reverberation_seconds = 0, .sources = {{1, 1, 1}}, .microphones = {{3.21, 1, 1}}};
  const Audio response = impulse_responses(room, 16000)[0];
  const double radians_per_second = 2 * std::numbers::pi * 3000;
  std::complex<double> gain;
  for (Index tap = 0; tap < response.frames(); ++tap) {
    gain += std::polar(1.0, -radians_per_second * static_cast<double>(tap) / 16000) * double{response[0][tap]};
  }
  CHECK(std::abs(gain - std::polar(1 / 2.21, -radians_per_second * 2.21 / 343)) < 0.002);
}

TEST_CASE("a room's echo decays at the rate asked for") {
  for (const double seconds : {0.2, 0.5}) {
    Room room = random_room(2, 2, 3);
    room.reverberation_seconds = seconds;
    const Audio response = impulse_responses(room, 16000)[1];
    const auto level_after = [&](double start) {
      double energy = 0;
      for (const float tap : response[1].subspan(static_cast<std::size_t>(start * 16000))) energy += square(tap);
      return decibels(energy);
    };
    CHECK(level_after(0.1 * seconds) - level_after(0.6 * seconds) == doctest::Approx(30).epsilon(0.15));
  }
  CHECK_THROWS_AS(impulse_responses({.sources = {{7, 1, 1}}, .microphones = {{1, 1, 1}}}, 16000), Error);
}
