// Binds each kernel's build for the best instruction set that this CPU has.
#include <pybind11/stl.h>

#include <cstdlib>
#include <string_view>
#include <tuple>
#include <vector>

#include "casters.hpp"
#include "kernels.hpp"

#ifdef __x86_64__
#include "cpu.hpp"
#endif
#include "team.hpp"

namespace emofast {

Index pack_strings(pybind11::list strings, Index begin, Span<const Byte> folds, Span<Index> offsets,
                   Span<Byte> text);
void number_strings(Span<const Index> offsets, Span<const Byte> text, pybind11::dict numbers);

namespace {

using WithoutGil = pybind11::call_guard<pybind11::gil_scoped_release>;

// The kernel as a function of the arguments of Team::run, with a tuple for each task. It returns a
// number for each.
template <class Result, class... Arguments>
auto for_team(Result (*kernel)(Arguments...)) {
  return [kernel](Team& team, const std::vector<std::tuple<Arguments...>>& calls,
                  Span<const Byte> shared) {
    std::vector<double> results(calls.size());
    team.run(
        calls.size(),
        [&](Index i) {
          if constexpr (std::is_void_v<Result>) {
            std::apply(kernel, calls[i]);
          } else {
            results[i] = std::apply(kernel, calls[i]);
          }
        },
        shared);
    return results;
  };
}

template <Isa isa, class T>
void bind_for_type(auto bind) {
  bind("scatter_rows", scatter_rows<isa, T>);
  bind("sum_entropy", sum_entropy<isa, T>);
  bind("weigh_rows", weigh_rows<isa, T, T>);
  bind("update_mu", update_mu<isa, T>);
  bind("update_cd", update_cd<isa, T>);
  bind("update_online", update_online<isa, T>);
  bind("update_kl", update_kl<isa, T>);
  bind("sum_fit", sum_fit<isa, T>);
  bind("weigh_terms", weigh_terms<isa, T>);
  bind("infer_mixtures", infer_mixtures<isa, T>);
  bind("add_topic_counts", add_topic_counts<isa, T>);
  bind("multiply", multiply<isa, T>);
  bind("project", project<isa, T>);
  bind("combine", combine<isa, T>);
}

template <Isa isa>
void bind_kernels(pybind11::module_& module, const char* name) {
  const auto bind = [&](const char* kernel_name, auto* kernel) {
    module.def(kernel_name, kernel, WithoutGil());
  };
  const auto bind_with_team = [&](const char* kernel_name, auto* kernel) {
    bind(kernel_name, kernel);
    module.def(kernel_name, for_team(kernel), WithoutGil());
  };
  module.attr("INSTRUCTION_SET") = name;
  bind("index_words", index_words<isa>);
  bind("find_words", find_words<isa>);
  bind("number_ngrams", number_ngrams<isa>);
  bind("hash_ngrams", hash_ngrams<isa>);
  bind("count_terms", count_terms<isa>);
  bind("sum_signs", sum_signs<isa>);
  bind("find_sentences", find_sentences<isa>);
  bind("trim_passages", trim_passages<isa>);
  bind("weigh_words", weigh_words<isa>);
  bind("sum_words", sum_words<isa>);
  bind("soften_sums", soften_sums<isa>);
  bind("pool_sentences", pool_sentences<isa>);
  bind("label_texts", label_texts<isa>);
  bind("find_evidence", find_evidence<isa>);
  bind("inspect_rows", inspect_rows<isa>);
  bind("count_columns", count_columns<isa>);
  bind("sum_dirichlet", sum_dirichlet<isa>);
  bind_for_type<isa, float>(bind_with_team);
  bind_for_type<isa, double>(bind_with_team);
  bind("sum_entropy", sum_entropy<isa, Index>);
  bind("weigh_rows", weigh_rows<isa, Index, double>);
}

}  // namespace
}  // namespace emofast

PYBIND11_MODULE(_core, module) {
  using namespace emofast;
  pybind11::class_<Team>(module, "Team", pybind11::module_local())
      .def(pybind11::init<Index>())
      .def("recruit", &Team::recruit)
      .def("help", &Team::help, WithoutGil());
  module.def("pack_strings", pack_strings);
  module.def("number_strings", number_strings);
#ifdef __x86_64__
  const char* setting = std::getenv("EMOFAST_MAX_ISA");
  const std::string_view limit = setting ? setting : "";
  const CpuSupport cpu = detect_cpu();
  const bool avx2 = cpu.avx2 && limit != "baseline";
  const bool avx512 = cpu.avx512 && avx2 && limit != "avx2";
  if (avx512) return bind_kernels<Isa::avx512>(module, "avx512");
  if (avx2) return bind_kernels<Isa::avx2>(module, "avx2");
#endif
  bind_kernels<Isa::baseline>(module, "baseline");
}
