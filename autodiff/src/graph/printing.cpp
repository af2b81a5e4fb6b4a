#include "graph/printing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "graph/mixed_precision.h"

namespace poynting::autodiff {
namespace {

/// Functions that share a name get numbers.
std::map<const Function*, std::string> names_of(const std::vector<Printed>& functions) {
  std::map<const Function*, std::string> names;
  std::map<std::string, int> counts;
  for (const Printed& printed : functions) {
    const std::string& name = printed.function->name;
    const int count = ++counts[name];
    names[printed.function] =
        count == 1 ? fmt::format("@{}", name) : fmt::format("@{}.{}", name, count);
  }
  return names;
}

std::string references(const std::vector<int>& nodes) {
  return nodes.empty() ? "" : fmt::format("%{}", fmt::join(nodes, ", %"));
}

/// All of a node but its inputs and its type.
std::string action_of(const Node& node, const std::map<const Function*, std::string>& names) {
  if (node.operation == nullptr) {
    if (!node.is_constant()) return "argument";
    if (node.value.size() != 1 || node.value.dtype() == record_dtype) return "constant";
    std::ostringstream text;
    with_element_type(node.value.dtype(), [&]<class T>(T) {
      text << "constant " << *node.value.on(Device::cpu()).template data<T>();
    });
    return text.str();
  }
  std::string text(node.name());
  if (node.compound) {
    for (const Body& body : node.compound->bodies())
      text += fmt::format(" {}", names.at(body.get()));
  } else if (is_mixed(node)) {
    text += fmt::format("<{}>", name_of(format_in(node.attributes)));
  } else if (node.is(Kind::result)) {
    text += fmt::format("<{}>", node.attributes[0]);
  } else if (!node.attributes.empty() && !node.is(Kind::cast) && !node.is(Kind::reshape) &&
             !node.is(Kind::broadcast)) {
    text += fmt::format("<{}>", fmt::join(node.attributes, ", "));
  }
  return text;
}

std::string remark_on(const Printed& printed, int n) {
  const Origin& origin = printed.graph->nodes[n].origin;
  std::vector<std::string> parts;
  if (printed.remarks.contains(n)) parts.push_back(printed.remarks.at(n));
  if (origin.file != nullptr) {
    const std::string_view path = origin.file;
    parts.push_back(fmt::format("{}:{}", path.substr(path.rfind('/') + 1), origin.line));
  }
  if (!origin.derivative_of.empty())
    parts.push_back(fmt::format("derivative of {}", origin.derivative_of));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') result += '\\';
    result += c == '\n' ? 'n' : c;
  }
  return result + '"';
}

}  // namespace

std::string as_text(const std::vector<Printed>& functions) {
  const auto names = names_of(functions);
  std::string text;
  for (const Printed& printed : functions) {
    const Graph& graph = *printed.graph;
    std::vector<std::string> arguments;
    for (int n = 0; n < graph.input_count; ++n)
      arguments.push_back(fmt::format("%{}: {}", n, describe(graph.nodes[n].value.type)));
    text +=
        fmt::format("function {}({}) {{\n", names.at(printed.function), fmt::join(arguments, ", "));
    for (int n = graph.input_count; n < graph.size(); ++n) {
      const Node& node = graph.nodes[n];
      std::string line =
          fmt::format("  %{}: {} = {}", n, describe(node.value.type), action_of(node, names));
      if (!node.inputs.empty()) line += fmt::format(" {}", references(node.inputs));
      const std::string remark = remark_on(printed, n);
      text += remark.empty() ? line + "\n" : fmt::format("{:<60}  # {}\n", line, remark);
    }
    text += fmt::format("  return {}\n}}\n", references(graph.outputs));
  }
  return text;
}

std::string as_graphviz(const std::vector<Printed>& functions) {
  const auto names = names_of(functions);
  // The limits keep the layout of thousands of nodes to seconds.
  std::string text =
      "digraph {\n  graph [nslimit=0.5, nslimit1=1, mclimit=0.1, splines=line];\n  node "
      "[shape=box, fontname=sans];\n";
  for (std::size_t f = 0; f < functions.size(); ++f) {
    const Graph& graph = *functions[f].graph;
    text += fmt::format("  subgraph cluster_{} {{\n    label={};\n", f,
                        in_quotes(names.at(functions[f].function)));
    const auto add_edges = [&](const std::vector<int>& sources, int target) {
      for (const int source : sources)
        text += fmt::format("    n{0}_{1} -> n{0}_{2};\n", f, source, target);
    };
    for (int n = 0; n < graph.size(); ++n) {
      const Node& node = graph.nodes[n];
      const std::string label = fmt::format("%{} {}\n{}\n{}", n, action_of(node, names),
                                            describe(node.value.type), remark_on(functions[f], n));
      text += fmt::format("    n{}_{} [label={}{}];\n", f, n, in_quotes(label),
                          node.operation == nullptr ? ", style=rounded" : "");
      add_edges(node.inputs, n);
    }
    text += fmt::format("    n{}_{} [label=return, style=bold];\n", f, graph.size());
    add_edges(graph.outputs, graph.size());
    text += "  }\n";
  }
  return text + "}\n";
}

}  // namespace poynting::autodiff
