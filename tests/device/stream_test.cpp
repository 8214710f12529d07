#include "device/stream.hpp"

#include <doctest/doctest.h>

#include <numeric>
#include <thread>

#include "core/random.hpp"

using namespace unmix;
using device::Direction;

TEST_CASE("a device is found by number, name or part of a name") {
  const std::vector<Device> devices{
      {.number = 0, .name = "USB Array (hw:1,0)", .system = "ALSA", .inputs = 4},
      {.number = 1, .name = "USB Headset", .system = "ALSA", .inputs = 1, .outputs = 2},
      {.number = 2, .name = "sysdefault", .system = "ALSA", .outputs = 2},
      {.number = 3, .name = "default", .system = "ALSA", .outputs = 2, .default_output = true}};
  const auto find = [&](const char* name, Direction direction) { return find_device(devices, name, direction).number; };
  CHECK(find("", Direction::output) == 3);
  CHECK(find("default", Direction::output) == 3);
  CHECK(find("1", Direction::input) == 1);
  CHECK(find("array", Direction::input) == 0);
  CHECK(find("usb", Direction::output) == 1);
  CHECK_THROWS_AS(find("usb", Direction::input), DeviceError);
  CHECK_THROWS_AS(find("0", Direction::output), DeviceError);
  CHECK_THROWS_AS(find("", Direction::input), DeviceError);
}

TEST_CASE("a card gives all its inputs, however many, and a sound server two") {
  CHECK(device::usual_inputs({.name = "X32: USB Audio (hw:1,0)", .system = "ALSA", .inputs = 32}) == 32);
  CHECK(device::usual_inputs({.name = "system", .system = "JACK Audio Connection Kit", .inputs = 64}) == 64);
  CHECK(device::usual_inputs({.name = "array", .system = "ALSA", .inputs = 6}) == 6);
  CHECK(device::usual_inputs({.name = "pulse", .system = "ALSA", .inputs = 32}) == 2);
  CHECK(device::usual_inputs({.name = "default", .system = "ALSA", .inputs = 128}) == 2);
}

TEST_CASE("a ring carries every frame from one thread to another, in order") {
  constexpr Index frames = 20000;
  std::vector<float> sent(3 * frames);
  std::iota(sent.begin(), sent.end(), 0.0F);
  std::vector<float> received(sent.size());
  Ring ring(3, 701);
  const auto in_pieces = [&](std::uint64_t seed, const auto& move) {
    Random random(seed);
    for (Index done = 0; done < frames; std::this_thread::yield()) {
      done += move(3 * done, std::min<Index>(random.below(900), frames - done));
    }
  };
  std::thread sender([&] { in_pieces(1, [&](Index at, Index count) { return ring.push(&sent[at], count); }); });
  in_pieces(2, [&](Index at, Index count) { return ring.pop(&received[at], count); });
  sender.join();
  CHECK(received == sent);
}
