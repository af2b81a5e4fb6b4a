#include "run/plan.h"

#include <list>
#include <set>

namespace poynting::autodiff {
namespace {

using Form = Step::Form;

/// Whole nodes and sweeps, in an order in which they can run.
std::vector<Step> ordered_steps(const Graph& graph, const std::vector<Placement>& placements) {
  std::vector<Step> steps;
  for (int n = 0; n < graph.size(); ++n) {
    const Node& node = graph.nodes[n];
    if (node.operation == nullptr || placements[n].role != Role::whole) continue;
    steps.push_back(
        {control_of(node) != nullptr ? Form::control : Form::operation, node.inputs, {n}});
  }
  for (Region& region : find_regions(graph, placements)) {
    std::set<int> reads;
    for (const int n : region.nodes) {
      for (std::size_t i = 0; i < graph.nodes[n].inputs.size(); ++i) {
        const int input = graph.nodes[n].inputs[i];
        const bool is_own =
            takes_by_point(graph, n, i, region.points) && placements[input].role == Role::by_point;
        if (!is_own) reads.insert(input);
      }
    }
    steps.push_back({.form = Form::sweep,
                     .reads = {reads.begin(), reads.end()},
                     .writes = region.results,
                     .region = region});
  }
  // Within a stage the whole nodes stay first, as the regions may need them.
  const auto stage_of = [&](const Step& step) {
    return step.form == Form::sweep ? step.region.stage : placements[step.writes[0]].stage;
  };
  std::stable_sort(steps.begin(), steps.end(),
                   [&](const Step& a, const Step& b) { return stage_of(a) < stage_of(b); });
  return steps;
}

/// Gathers elementwise steps of one type into chains. A chain stays open, and so is put off, until
/// a step outside it needs one of its values.
class Chainer {
 public:
  explicit Chainer(const Graph& graph) : graph_(graph), uses_(graph.use_counts()) {}

  std::vector<Step> run(std::vector<Step> steps) {
    for (Step& step : steps) {
      const Node& node = graph_.nodes[step.writes[0]];
      const bool is_link = step.form == Form::operation && node.is(Kind::elementwise);
      const auto takes_it = [&](const std::vector<int>& chain) {
        return is_link && graph_.nodes[chain[0]].value.type == node.value.type;
      };
      const auto is_read = [&](int n) {
        return std::find(step.reads.begin(), step.reads.end(), n) != step.reads.end();
      };
      close_if([&](const std::vector<int>& chain) {
        return takes_it(chain) ? chain.size() == cpu::max_links
                               : std::any_of(chain.begin(), chain.end(), is_read);
      });
      if (!is_link) {
        steps_.push_back(std::move(step));
        continue;
      }
      const auto chain = std::find_if(open_.begin(), open_.end(), takes_it);
      (chain != open_.end() ? *chain : open_.emplace_back()).push_back(step.writes[0]);
    }
    close_if([](const std::vector<int>&) { return true; });
    return std::move(steps_);
  }

 private:
  template <class Condition>
  void close_if(Condition condition) {
    open_.remove_if([&](const std::vector<int>& chain) {
      if (!condition(chain)) return false;
      steps_.push_back(step_for(chain));
      return true;
    });
  }

  [[nodiscard]] Step step_for(const std::vector<int>& members) const {
    Step step{.form = Form::chain, .members = members};
    const auto position = [](const std::vector<int>& list, int n) {
      return static_cast<int>(std::find(list.begin(), list.end(), n) - list.begin());
    };
    std::map<int, int> inner_uses;
    for (const int n : members) {
      for (const int input : graph_.nodes[n].inputs) {
        const bool is_outside = position(members, input) == std::ssize(members);
        if (inner_uses[input]++ == 0 && is_outside) step.reads.push_back(input);
      }
    }
    const std::vector<int> values = joined(step.reads, members);
    for (const int n : members) {
      const std::vector<int>& inputs = graph_.nodes[n].inputs;
      cpu::Link& link = step.links.emplace_back(cpu::Link{graph_.nodes[n].operation->kernel});
      for (std::size_t i = 0; i < link.operands.size(); ++i)
        link.operands[i] = position(values, inputs[i < inputs.size() ? i : 0]);
      if (uses_[n] > 0 && inner_uses[n] == uses_[n]) continue;
      link.output = static_cast<int>(step.writes.size());
      step.writes.push_back(n);
    }
    return step;
  }

  const Graph& graph_;
  std::vector<int> uses_;
  std::list<std::vector<int>> open_;
  std::vector<Step> steps_;
};

}  // namespace

Plan::Plan(Graph optimized, const std::vector<int>& batched_inputs, Fusion fusion)
    : graph(std::move(optimized)), slot_of(graph.size(), -1), slot_count(graph.input_count) {
  if (fusion == Fusion::on) {
    steps = Chainer(graph).run(ordered_steps(graph, place_nodes(graph, batched_inputs)));
  } else {
    steps = ordered_steps(graph, std::vector<Placement>(graph.size()));
  }

  std::vector<int> reads_left(graph.size());
  for (const int output : graph.outputs) ++reads_left[output];
  for (const Step& step : steps) {
    for (const int n : step.reads) ++reads_left[n];
  }
  for (int n = 0; n < graph.input_count; ++n) slot_of[n] = n;
  std::vector<int> free_slots;
  for (Step& step : steps) {
    for (const int n : step.writes) {
      slot_of[n] = free_slots.empty() ? slot_count++ : free_slots.back();
      if (!free_slots.empty()) free_slots.pop_back();
      if (reads_left[n] == 0) step.freed.push_back(slot_of[n]);
    }
    for (const int n : step.reads) {
      if (--reads_left[n] == 0 && slot_of[n] >= 0) step.freed.push_back(slot_of[n]);
    }
    free_slots.insert(free_slots.end(), step.freed.begin(), step.freed.end());
  }
}

std::map<int, std::string> Plan::remarks() const {
  std::map<int, std::string> remarks;
  for (int number = 0; const Step& step : steps) {
    for (const int n : step.form == Form::sweep  ? step.region.nodes
                       : step.members.size() > 1 ? step.members
                                                 : std::vector<int>()) {
      remarks[n] += fmt::format("{}{} {}", remarks[n].empty() ? "" : ", ",
                                step.form == Form::sweep ? "region" : "chain", number);
    }
    ++number;
  }
  return remarks;
}

}  // namespace poynting::autodiff
