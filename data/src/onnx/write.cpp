// From plain data to protobuf's messages.
#include <onnx/onnx_pb.h>

#include <set>

#include "onnx/model.h"

namespace poynting::data::onnx {
namespace {

namespace proto = ::ONNX_NAMESPACE;

/// The first that has functions.
constexpr std::int64_t ir_version = 8;

void set_tensor(proto::TensorProto& to, const std::string& name, const Tensor& tensor) {
  to.Clear();
  to.set_name(name);
  to.set_data_type(type_of(tensor.dtype()).code);
  for (const std::int64_t length : tensor.shape()) to.add_dims(length);
  const auto set = [&](const auto& values) {
    to.set_raw_data(values.data(), values.size() * sizeof values[0]);
  };
  tensor.dtype() == DType::float32   ? set(tensor.values<float>())
  : tensor.dtype() == DType::float64 ? set(tensor.values<double>())
                                     : set(tensor.values<std::int64_t>());
}

void set_attribute(proto::AttributeProto& to, const Attribute& from) {
  to.set_type(static_cast<proto::AttributeProto::AttributeType>(from.kind));
  if (!from.reference.empty()) return to.set_ref_attr_name(from.reference);
  if (from.kind == Attribute::real) to.set_f(static_cast<float>(from.numbers[0]));
  if (from.kind == Attribute::integer) to.set_i(from.whole[0]);
  if (from.kind == Attribute::string) to.set_s(from.text);
  if (from.kind == Attribute::tensor) set_tensor(*to.mutable_t(), "", from.value.tensor);
  if (from.kind == Attribute::reals)
    to.mutable_floats()->Add(from.numbers.begin(), from.numbers.end());
  if (from.kind == Attribute::integers)
    to.mutable_ints()->Add(from.whole.begin(), from.whole.end());
}

void set_node(proto::NodeProto& to, const Node& from) {
  to.set_op_type(from.type);
  if (!from.name.empty()) to.set_name(from.name);
  if (!from.domain.empty()) to.set_domain(from.domain);
  for (const std::string& name : from.inputs) to.add_input(name);
  for (const std::string& name : from.outputs) to.add_output(name);
  for (const auto& [name, attribute] : from.attributes) {
    proto::AttributeProto& own = *to.add_attribute();
    own.set_name(name);
    set_attribute(own, attribute);
  }
}

void set_port(proto::ValueInfoProto& to, const Port& from) {
  to.set_name(from.name);
  auto& tensor = *to.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(from.type->code);
  for (const std::int64_t length : *from.shape) {
    auto& axis = *tensor.mutable_shape()->add_dim();
    length < 0 ? axis.set_dim_param("rows") : axis.set_dim_value(length);
  }
}

template <class Message>
void add_opset(Message& to, const std::string& domain, std::int64_t version) {
  for (const auto& set : to.opset_import()) {
    if (set.domain() == domain) return;
  }
  auto& set = *to.add_opset_import();
  set.set_domain(domain);
  set.set_version(version);
}

void add_function(proto::ModelProto& model, const Function& from, std::int64_t opset) {
  proto::FunctionProto& to = *model.add_functions();
  to.set_name(from.name);
  to.set_domain(from.domain);
  for (const Port& port : from.body.inputs) to.add_input(port.name);
  for (const Port& port : from.body.outputs) to.add_output(port.name);
  for (const Node& node : from.body.nodes) {
    set_node(*to.add_node(), node);
    add_opset(to, node.domain, node.domain.empty() ? opset : 1);
    add_opset(model, node.domain, node.domain.empty() ? opset : 1);
  }
  for (const auto& entry : from.defaults) to.add_attribute(entry.first);
  model.set_ir_version(std::max(model.ir_version(), ir_version));
}

/// Gives each call of a rule the defaults that it leaves out, which not every reader looks up.
void add_defaults(google::protobuf::RepeatedPtrField<proto::NodeProto>& nodes,
                  const Function& rule) {
  for (proto::NodeProto& node : nodes) {
    std::set<std::string> given;
    for (proto::AttributeProto& own : *node.mutable_attribute()) {
      given.insert(own.name());
      if (own.has_g()) add_defaults(*own.mutable_g()->mutable_node(), rule);
    }
    if (node.op_type() != rule.name || node.domain() != rule.domain) continue;
    for (const auto& [name, attribute] : rule.defaults) {
      if (given.contains(name)) continue;
      proto::AttributeProto& own = *node.add_attribute();
      own.set_name(name);
      set_attribute(own, attribute);
    }
  }
}

proto::ModelProto made_anew(const Model& from) {
  proto::ModelProto to;
  to.set_ir_version(ir_version);
  to.set_producer_name("Poynting");
  add_opset(to, "", from.opset);
  proto::GraphProto& graph = *to.mutable_graph();
  graph.set_name("model");
  for (const Port& port : from.graph.inputs) set_port(*graph.add_input(), port);
  for (const Port& port : from.graph.outputs) set_port(*graph.add_output(), port);
  for (const auto& [name, value] : from.graph.initializers)
    set_tensor(*graph.add_initializer(), name, value.tensor);
  for (const Node& node : from.graph.nodes) set_node(*graph.add_node(), node);
  for (const auto& [key, value] : from.metadata) {
    auto& entry = *to.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value);
  }
  return to;
}

}  // namespace

std::string format_model(const Model& model, const std::map<std::string, Tensor>& changed) {
  if (model.original.empty()) return made_anew(model).SerializeAsString();
  proto::ModelProto to;
  if (!to.ParseFromString(model.original)) refuse("the model cannot be read again");
  for (proto::TensorProto& own : *to.mutable_graph()->mutable_initializer()) {
    if (const auto found = changed.find(own.name()); found != changed.end())
      set_tensor(own, found->first, found->second);
  }
  for (const auto& [type, function] : model.functions) {
    if (function.is_rule) add_function(to, function, model.opset);
  }
  for (const auto& [type, function] : model.functions) {
    if (!function.is_rule) continue;
    add_defaults(*to.mutable_graph()->mutable_node(), function);
    for (proto::FunctionProto& own : *to.mutable_functions())
      add_defaults(*own.mutable_node(), function);
  }
  return to.SerializeAsString();
}

}  // namespace poynting::data::onnx
