#include <nanobind/stl/pair.h>

#include <cmath>

#include "python/bindings.hpp"
#include "unmix/feature_clusters.hpp"
#include "unmix/ica.hpp"
#include "unmix/lda.hpp"
#include "unmix/nonlinear_pca.hpp"
#include "unmix/pca.hpp"

namespace unmix::python {
namespace {

template <class Type>
nb::class_<Type> plain(nb::module_& module, const char* name) {
  return nb::class_<Type>(module, name).def(nb::init<>());
}

IcaOptions with_contrast(IcaOptions options, nb::handle contrast) {
  if (contrast.is_none()) return options;
  options.custom_contrast = [contrast](Table& outputs) {
    const HeldGil gil;
    const nb::object returned = surviving_exit([&] { return contrast(std::move(outputs)); });
    auto [values, slopes] = nb::cast<std::pair<Table, std::vector<double>>>(returned);
    outputs = std::move(values);
    return slopes;
  };
  return options;
}

Audio transform_singles(const Ica& ica, Samples& samples) {
  Audio sources = samples.reuse(static_cast<int>(ica.unmixing.rows()));
  ica.transform(samples, sources);
  return sources;
}

void bind_ica(nb::module_& module) {
  plain<IcaOptions>(module, "IcaOptions")
      .def_rw("method", &IcaOptions::method)
      .def_rw("components", &IcaOptions::components)
      .def_rw("whiten", &IcaOptions::whiten)
      .def_rw("contrast", &IcaOptions::contrast)
      .def_rw("alpha", &IcaOptions::alpha)
      .def_rw("deflation", &IcaOptions::deflation)
      .def_rw("extended", &IcaOptions::extended)
      .def_rw("iterations", &IcaOptions::iterations)
      .def_rw("tolerance", &IcaOptions::tolerance)
      .def_rw("start", &IcaOptions::start)
      .def_rw("seed", &IcaOptions::seed);
  plain<Ica>(module, "Ica")
      .def_rw("mean", &Ica::mean)
      .def_rw("whitening", &Ica::whitening)
      .def_rw("unmixing", &Ica::unmixing)
      .def_rw("mixing", &Ica::mixing)
      .def_ro("iterations", &Ica::iterations)
      .def_ro("converged", &Ica::converged)
      .def_rw("noise_variance", &Ica::noise_variance)
      .def_rw("activity", &Ica::activity)
      .def("transform", nb::overload_cast<TableView>(&Ica::transform, nb::const_), WithoutGil());

  const auto fit = [](TableView data, const IcaOptions& options, nb::handle contrast) {
    return fit_ica(data, watched(with_contrast(options, contrast)));
  };
  const auto transform = [](const Ica& ica, TableView data) {
    Samples samples(data, 0);
    return transform_singles(ica, samples);
  };
  const auto both = [fit](TableView data, const IcaOptions& options, nb::handle contrast) {
    Samples samples(data, 0);
    Ica ica = fit(as_table(samples), options, contrast);
    Audio sources = transform_singles(ica, samples);
    return std::pair(std::move(ica), std::move(sources));
  };
  module.def("fit_ica", fit, nb::arg("data"), nb::arg("options"), nb::arg("contrast").none(), WithoutGil());
  module.def("transform_singles", transform, WithoutGil());
  module.def("fit_transform_singles", both, nb::arg("data"), nb::arg("options"), nb::arg("contrast").none(),
             WithoutGil());
}

void bind_pca(nb::module_& module) {
  plain<PcaOptions>(module, "PcaOptions")
      .def_rw("components", &PcaOptions::components)
      .def_rw("variance_share", &PcaOptions::variance_share)
      .def_rw("most_likely", &PcaOptions::most_likely)
      .def_rw("whiten", &PcaOptions::whiten);
  plain<Pca>(module, "Pca")
      .def_rw("mean", &Pca::mean)
      .def_rw("components", &Pca::components)
      .def_rw("variances", &Pca::variances)
      .def_rw("total_variance", &Pca::total_variance)
      .def_rw("noise_variance", &Pca::noise_variance)
      .def_rw("whiten", &Pca::whiten)
      .def("transform", &Pca::transform, WithoutGil())
      .def("mahalanobis", &Pca::mahalanobis, WithoutGil());
  module.def("principal_components", principal_components, WithoutGil());
}

void bind_lda(nb::module_& module) {
  plain<LdaOptions>(module, "LdaOptions")
      .def_rw("priors", &LdaOptions::priors)
      .def_rw("tolerance", &LdaOptions::tolerance);
  nb::class_<Lda>(module, "Lda")
      .def_ro("priors", &Lda::priors)
      .def_ro("class_means", &Lda::class_means)
      .def_ro("mean", &Lda::mean)
      .def_ro("directions", &Lda::directions)
      .def_ro("shares", &Lda::shares)
      .def_ro("weights", &Lda::weights)
      .def_ro("intercepts", &Lda::intercepts);
  using Labels = nb::ndarray<const int, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  const auto fit = [](TableView data, const Labels& labels, const LdaOptions& options) {
    return linear_discriminant(data, {labels.data(), labels.size()}, options);
  };
  module.def("linear_discriminant", fit, WithoutGil());
}

void bind_nonlinear_pca(nb::module_& module) {
  plain<NonlinearPcaOptions>(module, "NonlinearPcaOptions")
      .def_rw("components", &NonlinearPcaOptions::components)
      .def_rw("hidden_units", &NonlinearPcaOptions::hidden_units)
      .def_rw("iterations", &NonlinearPcaOptions::iterations)
      .def_rw("seed", &NonlinearPcaOptions::seed);
  plain<Network>(module, "Network")
      .def_rw("hidden", &Network::hidden)
      .def_rw("output", &Network::output)
      .def("__call__", &Network::operator(), WithoutGil());
  nb::class_<NonlinearPca>(module, "NonlinearPca")
      .def_ro("encoder", &NonlinearPca::encoder)
      .def_ro("decoder", &NonlinearPca::decoder)
      .def_ro("error", &NonlinearPca::error)
      .def_ro("iterations", &NonlinearPca::iterations);
  const auto fit = [](TableView data, const NonlinearPcaOptions& options) {
    return nonlinear_pca(data, watched(options));
  };
  module.def("nonlinear_pca", fit, WithoutGil());
}

void bind_feature_clusters(nb::module_& module) {
  plain<FeatureClusterOptions>(module, "FeatureClusterOptions")
      .def_rw("clusters", &FeatureClusterOptions::clusters)
      .def_rw("starts", &FeatureClusterOptions::starts)
      .def_rw("iterations", &FeatureClusterOptions::iterations)
      .def_rw("seed", &FeatureClusterOptions::seed);
  plain<FeatureClusters>(module, "FeatureClusters")
      .def_rw("labels", &FeatureClusters::labels)
      .def_ro("inertia", &FeatureClusters::inertia)
      .def_ro("iterations", &FeatureClusters::iterations)
      .def("transform", &FeatureClusters::transform, WithoutGil())
      .def("inverse_transform", &FeatureClusters::inverse_transform, WithoutGil());
  const auto fit = [](TableView data, const FeatureClusterOptions& options) {
    return cluster_features(data, watched(options));
  };
  module.def("cluster_features", fit, WithoutGil());
}

}  // namespace

void bind_tables(nb::module_& module) {
  const auto map = [](TableView data, const std::vector<double>& before, TableView matrix,
                      const std::vector<double>& after) { return affine(data, before, matrix, after); };
  module.def("affine", map, WithoutGil());
  bind_ica(module);
  bind_pca(module);
  bind_lda(module);
  bind_nonlinear_pca(module);
  bind_feature_clusters(module);
}

}  // namespace unmix::python
