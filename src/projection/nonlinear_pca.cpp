// Kramer, "Nonlinear principal component analysis using autoassociative neural networks" (1991).
#include "unmix/nonlinear_pca.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/linear_algebra.hpp"
#include "core/numbers.hpp"
#include "core/parallel.hpp"
#include "core/quasi_newton.hpp"
#include "projection/tables.hpp"
#include "unmix/error.hpp"
#include "unmix/pca.hpp"

namespace unmix {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A network and its opposite: the weights, or the gradient with respect to them.
using Layers = std::array<Network, 2>;

/// [x, 1, h] for each sample x.
Table activations(const Network& network, TableView in) {
  const Index inputs = in.columns;
  Table all(in.rows, network.output.columns());
  as_matrix(all).leftCols(inputs) = as_matrix(Table(in));
  as_matrix(all).col(inputs).setOnes();
  Table sums = row_products({{all.data(), in.rows, inputs + 1, all.columns()}}, {network.hidden});
  kernels::tanh_in_place(sums.data(), as_matrix(sums).size());
  as_matrix(all).rightCols(sums.columns()) = as_matrix(sums);
  return all;
}

/// Backpropagation: from the gradient at the outputs, finds that of the weights, and returns that at the inputs.
Table propagate_back(const Network& network, const Table& all, const Table& at_outputs, Network& gradient) {
  const Index units = network.hidden.rows();
  const Index inputs = network.hidden.columns() - 1;
  const TableView by_activation = all.view().transposed();
  gradient.output = row_products({at_outputs.view().transposed()}, {by_activation});
  const Table at_all = row_products({at_outputs}, {network.output.view().transposed()});
  Table at_sums = Table::uninitialised(all.rows(), units);
  as_matrix(at_sums) =
      as_matrix(at_all).rightCols(units).array() * (1 - as_matrix(all).rightCols(units).array().square());
  gradient.hidden = row_products({at_sums.view().transposed()}, {row_range(by_activation, 0, inputs + 1)});
  Table at_inputs = row_products({at_sums}, {row_range(network.hidden.view().transposed(), 0, inputs)});
  as_matrix(at_inputs) += as_matrix(at_all).leftCols(inputs);
  return at_inputs;
}

VectorXd flatten(const Layers& layers) {
  std::vector<double> weights;
  for (const Table* table : {&layers[0].hidden, &layers[0].output, &layers[1].hidden, &layers[1].output}) {
    weights.insert(weights.end(), table->data(), table->data() + as_matrix(*table).size());
  }
  return as_vector(weights);
}

Layers moved(Layers layers, const VectorXd& step) {
  const double* next = step.data();
  for (Table* table : {&layers[0].hidden, &layers[0].output, &layers[1].hidden, &layers[1].output}) {
    as_matrix(*table) += Eigen::Map<const RowMatrix>(next, table->rows(), table->columns());
    next += as_matrix(*table).size();
  }
  return layers;
}

struct Trial {
  Layers layers;
  double error = 0;
  VectorXd gradient;
  int iterations = 0;
};

Trial evaluate(Layers layers, TableView data) {
  constexpr Index batch = 256;
  const Index size = flatten(layers).size();
  const Index tasks = std::min<Index>(ceil_div(data.rows, batch), 32);
  MatrixXd sums = MatrixXd::Zero(size + 1, tasks);
  parallel_for(tasks, [&](Index task) {
    for (Index first = task * batch; first < data.rows; first += tasks * batch) {
      const TableView samples = row_range(data, first, std::min(batch, data.rows - first));
      const Table encoding = activations(layers[0], samples);
      const Table decoding = activations(layers[1], row_products({encoding}, {layers[0].output}));
      Table miss = row_products({decoding}, {layers[1].output});
      as_matrix(miss) -= as_matrix(encoding).leftCols(data.columns);
      Layers gradient;
      propagate_back(layers[0], encoding, propagate_back(layers[1], decoding, miss, gradient[1]), gradient[0]);
      sums.col(task).head(size) += 2 * flatten(gradient);
      sums(size, task) += as_matrix(miss).squaredNorm();
    }
  });
  const VectorXd means = sums.rowwise().sum() / static_cast<double>(data.rows);
  return {std::move(layers), means[size], means.head(size), 0};
}

Trial train(Layers layers, TableView data, int iterations, const Progress& progress) {
  Trial best = evaluate(std::move(layers), data);
  QuasiNewton<double> optimiser;
  while (best.iterations < iterations) {
    if (progress) progress("training", static_cast<double>(best.iterations) / iterations);
    VectorXd step = optimiser.scaled_direction(best.gradient);
    Trial next = evaluate(moved(best.layers, step), data);
    for (int halving = 0; halving < 20 && !(next.error < best.error); ++halving) {
      step /= 2;
      next = evaluate(moved(best.layers, step), data);
    }
    if (!(next.error < best.error)) break;
    optimiser.remember(step, next.gradient - best.gradient);
    next.iterations = best.iterations + 1;
    best = std::move(next);
  }
  return best;
}

/// A network that computes `matrix * x`, with hidden units that are spread over the data but not yet heard.
Network linear_network(const MatrixXd& matrix, Index units, Random& random) {
  Network network{to_table(random_normal(units, matrix.cols() + 1, random)),
                  Table(matrix.rows(), matrix.cols() + 1 + units)};
  as_matrix(network.output).leftCols(matrix.cols()) = matrix;
  return network;
}

/// Start 0 is linear PCA. A curve can fold over its first component, so the others bring in the next: alone, or at
/// random.
Layers start(const Pca& pca, int number, const NonlinearPcaOptions& options, Random& random) {
  const Index available = pca.components.rows();
  MatrixXd blend = MatrixXd::Identity(options.components, available);
  if (number == 1) blend.col(options.components - 1).swap(blend.col(available - 1));
  if (number > 1) blend = random_normal(options.components, available, random).rowwise().normalized();
  const VectorXd deviations = as_vector(pca.variances).cwiseMax(1e-6).cwiseSqrt();
  const MatrixXd encode = blend * deviations.cwiseInverse().asDiagonal() * as_matrix(pca.components);
  const MatrixXd decode = as_matrix(pca.components).transpose() * deviations.asDiagonal() * pseudo_inverse(blend);
  return {linear_network(encode, options.hidden_units, random), linear_network(decode, options.hidden_units, random)};
}

/// Makes weights for (x - mean) / scale take x itself.
void fold_in(Table& weights, const VectorXd& mean, double scale) {
  auto matrix = as_matrix(weights);
  matrix.leftCols(mean.size()) /= scale;
  matrix.col(mean.size()) -= matrix.leftCols(mean.size()) * mean;
}

}  // namespace

Table Network::operator()(TableView data) const {
  if (data.columns + 1 != hidden.columns() || output.columns() != hidden.columns() + hidden.rows()) {
    throw Error(fmt::format("the data has {} columns, but {} are expected", data.columns, hidden.columns() - 1));
  }
  return affine(activations(*this, data), {}, output);
}

NonlinearPca nonlinear_pca(TableView data, const NonlinearPcaOptions& options) {
  const VectorXd mean = as_vector(checked_means(data));
  const auto most = static_cast<int>(std::min(data.rows, data.columns));
  if (options.components < 1 || options.components > most || options.hidden_units < 1) {
    throw Error(fmt::format("{} samples of {} feature(s) allow from 1 to {} components, with at least one hidden unit",
                            data.rows, data.columns, most));
  }
  // One scale for all features keeps the error that is minimised the same as PCA's.
  Table scaled(data);
  as_matrix(scaled).rowwise() -= mean.transpose();
  const double spread = as_matrix(scaled).norm() / std::sqrt(static_cast<double>(data.rows));
  const double scale = spread > 0 ? spread : 1;
  as_matrix(scaled) /= scale;
  const Pca pca = principal_components(scaled, {.components = std::min(most, options.components + 1)});

  constexpr int starts = 8;
  constexpr Index trial_samples = 512;
  Random random(options.seed);
  Table sample = scaled;
  if (data.rows > trial_samples) {
    sample = Table(trial_samples, data.columns);
    for (auto row : as_matrix(sample).rowwise()) {
      row = as_matrix(scaled).row(static_cast<Index>(random.uniform() * static_cast<double>(data.rows)));
    }
  }
  Trial best = evaluate(start(pca, 0, options, random), scaled);
  for (int number = 0; number < starts; ++number) {
    Trial trial = train(start(pca, number, options, random), sample, options.iterations / 5, options.progress);
    trial = evaluate(std::move(trial.layers), scaled);
    if (trial.error < best.error) best = std::move(trial);
  }
  best = train(std::move(best.layers), scaled, options.iterations, options.progress);

  auto& [encoder, decoder] = best.layers;
  fold_in(encoder.hidden, mean, scale);
  fold_in(encoder.output, mean, scale);
  as_matrix(decoder.output) *= scale;
  as_matrix(decoder.output).col(options.components) += mean;
  return {std::move(encoder), std::move(decoder), best.error * square(scale), best.iterations};
}

}  // namespace unmix
