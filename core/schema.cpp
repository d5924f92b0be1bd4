#include "core/schema.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>

#include "core/argument.h"
#include "core/call.h"
#include "core/error.h"
#include "core/text.h"

namespace conform {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr int kLongestFixedList = 1024;

/// The first of `wanted` that stands outside all brackets and quotes.
std::size_t find_outermost(std::string_view text, std::string_view wanted) {
  int depth = 0;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (quote != 0) {
      if (letter == '\\') ++i;
      if (letter == quote) quote = 0;
    } else if (depth == 0 && text.substr(i).starts_with(wanted)) {
      return i;
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
    } else if (letter == '(' || letter == '[') {
      ++depth;
    } else if (letter == ')' || letter == ']') {
      --depth;
    }
  }
  return kNowhere;
}

std::vector<std::string_view> split_at_commas(std::string_view text) {
  std::vector<std::string_view> pieces;
  while (!trim(text).empty()) {
    const std::size_t comma = find_outermost(text, ",");
    pieces.push_back(trim(text.substr(0, comma)));
    text = comma == kNowhere ? "" : text.substr(comma + 1);
  }
  return pieces;
}

std::string_view inside(std::string_view bracketed) {
  if (bracketed.size() < 2) throw InputError("'{}' is not closed", bracketed);
  return bracketed.substr(1, bracketed.size() - 2);
}

BaseType base_type(std::string_view word) {
  static const std::map<std::string_view, BaseType> kTypes{
      {"Tensor", BaseType::Tensor},
      {"int", BaseType::Int},
      {"DeviceIndex", BaseType::Int},
      {"SymInt", BaseType::SymInt},
      {"float", BaseType::Float},
      {"SymFloat", BaseType::Float},
      {"complex", BaseType::Complex},
      {"bool", BaseType::Bool},
      {"SymBool", BaseType::Bool},
      {"Scalar", BaseType::Scalar},
      {"str", BaseType::String},
      {"ScalarType", BaseType::DType},
      {"Device", BaseType::Device},
      {"Layout", BaseType::Layout},
      {"MemoryFormat", BaseType::MemoryFormat}};
  const auto found = kTypes.find(word);
  return found == kTypes.end() ? BaseType::Other : found->second;
}

/// Moves the "(a!)" of "Tensor(a!)[]" into the parameter, and returns the rest.
std::string take_annotation(std::string_view text, Parameter& parameter) {
  const std::size_t open = text.find('(');
  const std::size_t close = text.find(')');
  if (!text.starts_with("Tensor") || open > close || close == kNowhere) return std::string(text);
  const std::string_view annotation = text.substr(open + 1, close - open - 1);
  parameter.written = contains(annotation, "!");
  parameter.alias_set = annotation.substr(0, annotation.find_first_of("! "));
  return std::string(text.substr(0, open)).append(text.substr(close + 1));
}

Type parse_type(const std::string& text) {
  Type type{.text = text};
  std::string_view rest = text;
  const auto take_question_mark = [&] {
    const bool found = rest.ends_with('?');
    if (found) rest.remove_suffix(1);
    return found;
  };
  type.optional = take_question_mark();
  if (const std::size_t open = rest.rfind('['); rest.ends_with(']') && open != kNowhere) {
    type.list = true;
    std::from_chars(rest.data() + open + 1, rest.data() + rest.size(), type.length);
    if (type.length < 0 || type.length > kLongestFixedList)
      throw InputError("'{}' is too long a list", text);
    rest = rest.substr(0, open);
    type.optional_elements = take_question_mark();
  }
  type.base = base_type(rest);
  return type;
}

Value parse_literal(std::string_view text) {
  if (text == "None") return None{};
  if (text == "True" || text == "False") return text == "True";
  if (text.starts_with('"') || text.starts_with('\'')) return std::string(inside(text));
  if (text.starts_with('[')) {
    if (std::ranges::count(text, '[') > kMaxRank) throw InputError("a default has too many lists");
    Value::List list;
    for (const std::string_view item : split_at_commas(inside(text))) {
      list.push_back(parse_literal(item));
    }
    return list;
  }
  const std::string word(text);
  char* end = nullptr;
  const std::int64_t integer = std::strtoll(word.c_str(), &end, 10);
  if (*end == 0) return integer;
  const double real = std::strtod(word.c_str(), &end);
  return *end == 0 ? Value(real) : Value(word);
}

/// PyTorch takes `int mode=0.0` and `bool flag=0`.
Value default_as(const Type& type, Value literal) {
  if (type.base == BaseType::Other) return literal;
  for_each_item(literal, [&](Value& item) {
    if (item.is<Scalar>() && type.is_integer()) item = item.as<Scalar>().to_int();
    if (item.is<Scalar>() && type.base == BaseType::Bool) item = item.as<Scalar>().to_bool();
  });
  return literal.is<None>() ? literal : coerce(literal, type);
}

Parameter parse_parameter(std::string_view text, bool is_aten) {
  const std::size_t equals = find_outermost(text, "=");
  const std::string_view declaration = trim(text.substr(0, equals));
  const std::size_t space = find_outermost(declaration, " ");
  Parameter parameter;
  parameter.type = parse_type(take_annotation(declaration.substr(0, space), parameter));
  if (space != kNowhere) parameter.name = trim(declaration.substr(space));
  // TorchScript's own overloads, such as to.prim_Device, spell a dtype as `int`.
  if (is_aten && parameter.name == "dtype" && parameter.type.base == BaseType::Int) {
    parameter.type.base = BaseType::DType;
  }
  parameter.words = words_of_name(parameter.name);
  if (equals != kNowhere)
    parameter.default_value =
        default_as(parameter.type, parse_literal(trim(text.substr(equals + 1))));
  return parameter;
}

std::vector<Parameter> parse_parameters(std::string_view text, bool is_aten) {
  std::vector<Parameter> parameters;
  bool keyword_only = false;
  for (const std::string_view piece : split_at_commas(text)) {
    if (piece == "*") {
      keyword_only = true;
    } else if (piece != "...") {
      parameters.push_back(parse_parameter(piece, is_aten));
      parameters.back().keyword_only = keyword_only;
    }
  }
  return parameters;
}

}  // namespace

std::optional<std::size_t> Schema::find(std::string_view argument) const {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].name == argument) return i;
  }
  return std::nullopt;
}

bool Schema::has_out() const { return std::ranges::any_of(arguments, &Parameter::is_out); }

bool Schema::is_in_place() const {
  return !arguments.empty() && arguments[0].written && !arguments[0].keyword_only;
}

std::string Schema::functional_name() const {
  const bool marked = base_name.ends_with('_') && !base_name.ends_with("__");
  return marked ? base_name.substr(0, base_name.size() - 1) : base_name;
}

std::string overload_name(std::string_view schema_text) {
  const std::string name(trim(schema_text.substr(0, schema_text.find('('))));
  return contains(name, ".") ? name : name + ".default";
}

Schema parse_schema(std::string_view text) {
  const std::size_t open = text.find('(');
  const std::size_t arrow = find_outermost(text, "->");
  if (open == kNowhere || arrow == kNowhere || arrow < open) {
    throw InputError("'{}' is not an operator schema", text);
  }
  Schema schema{.name = overload_name(text), .text = std::string(text)};
  schema.base_name = schema.name.substr(0, schema.name.find('.'));
  const bool is_aten = text.starts_with("aten::");
  schema.arguments = parse_parameters(inside(trim(text.substr(open, arrow - open))), is_aten);
  const std::string_view results = trim(text.substr(arrow + 2));
  const bool is_tuple = results.starts_with('(') && results.ends_with(')');
  schema.results = parse_parameters(is_tuple ? inside(results) : results, is_aten);
  return schema;
}

}  // namespace conform
