#include <doctest/doctest.h>

#include "room/close_miking.hpp"

using namespace unmix;

TEST_CASE("close miking is recognised whatever the microphones' gains") {
  Eigen::MatrixXd powers(3, 3);
  powers << 0.1, 1, 0.1, 1, 0.1, 0.1, 10, 10, 100;
  CHECK(own_microphones(powers) == std::vector{1, 0, 2});
  powers.col(0) *= 1e-3;
  CHECK(own_microphones(powers) == std::vector{1, 0, 2});
  powers(2, 1) = 400;
  CHECK(own_microphones(powers).empty());
}

TEST_CASE("two neighbours may sit near each other at a close-miked table, but two alone may not") {
  Eigen::MatrixXd powers(3, 3);
  powers << 1, 0.4, 0.05, 0.4, 1, 0.05, 0.05, 0.05, 1;
  CHECK(own_microphones(powers) == std::vector{0, 1, 2});
  CHECK(own_microphones(powers.topLeftCorner(2, 2)).empty());
}
