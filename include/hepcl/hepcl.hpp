// Owning handles and exceptions for C++17, over the functions of the C headers:
//
//     const hepcl::Settings settings = hepcl::make<hepcl_settings_create>(algorithm);
//     hepcl::call<hepcl_settings_preset>(settings, "generic");
//     const double cut = hepcl_settings_get(settings, "minPt"); // cannot fail, so needs no wrapper
//
// Each function keeps the contract that its C header states. A program links libhepcl-io only if
// it uses that library's functions or objects.
#ifndef HEPCL_HEPCL_HPP
#define HEPCL_HEPCL_HPP

#include <hepcl/hepcl.h>
#include <hepcl/io.h>
#include <hepcl/stream.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

namespace hepcl
{

// A failed call, with the library's message as what().
class Error : public std::runtime_error
{
  public:
    Error(hepcl_status status, const std::string &message)
        : std::runtime_error(message), m_status(status)
    {
    }

    hepcl_status status() const noexcept
    {
        return m_status;
    }

  private:
    hepcl_status m_status;
};

namespace detail
{

// The function that releases each type of object; null for a type that the caller never owns.
template <typename Object> inline constexpr std::nullptr_t release = nullptr;
template <> inline constexpr auto release<hepcl_context> = hepcl_context_release;
template <> inline constexpr auto release<hepcl_queue> = hepcl_queue_release;
template <> inline constexpr auto release<hepcl_table> = hepcl_table_release;
template <> inline constexpr auto release<hepcl_settings> = hepcl_settings_release;
template <> inline constexpr auto release<hepcl_payload> = hepcl_payload_release;
template <> inline constexpr auto release<hepcl_conditions> = hepcl_conditions_release;
template <> inline constexpr auto release<hepcl_processor> = hepcl_processor_release;
template <> inline constexpr auto release<hepcl_job> = hepcl_job_release;
template <> inline constexpr auto release<hepcl_chain> = hepcl_chain_release;
template <> inline constexpr auto release<hepcl_chain_job> = hepcl_chain_job_release;
template <> inline constexpr auto release<hepcl_reader> = hepcl_reader_release;
template <> inline constexpr auto release<hepcl_writer> = hepcl_writer_release;
template <> inline constexpr auto release<hepcl_stream> = hepcl_stream_release;
template <> inline constexpr auto release<hepcl_results> = hepcl_results_release;
template <> inline constexpr auto release<char> = std::free;

template <typename Object> struct Releaser {
    void operator()(Object *object) const noexcept
    {
        release<Object>(object);
    }
};

} // namespace detail

// A std::unique_ptr that releases its object, and that the C functions take in place of a pointer.
// Never give it to a function that releases. It moves into a std::shared_ptr, too.
template <typename Object> class Handle : public std::unique_ptr<Object, detail::Releaser<Object>>
{
  public:
    using std::unique_ptr<Object, detail::Releaser<Object>>::unique_ptr;

    operator Object *() const &noexcept
    {
        return this->get();
    }
    operator Object *() const && = delete; // the pointer would outlive its object
};

using Context = Handle<hepcl_context>;
using Queue = Handle<hepcl_queue>;
using Table = Handle<hepcl_table>;
using Settings = Handle<hepcl_settings>;
using Payload = Handle<hepcl_payload>;
using Conditions = Handle<hepcl_conditions>;
using Processor = Handle<hepcl_processor>;
using Job = Handle<hepcl_job>;
using Chain = Handle<hepcl_chain>;
using ChainJob = Handle<hepcl_chain_job>;
using Reader = Handle<hepcl_reader>;
using Writer = Handle<hepcl_writer>;
using Stream = Handle<hepcl_stream>;
using Results = Handle<hepcl_results>;
using Text = Handle<char>;

namespace detail
{

template <typename Parameter> inline constexpr bool is_out = false;
template <typename Object>
inline constexpr bool is_out<Object **> = !std::is_null_pointer_v<decltype(release<Object>)>;

// Wraps a C function in objects whose call has the function's own parameter types, so that
// arguments are converted, and mistakes reported, where the program writes them.
template <auto function> struct Wrapped;
template <typename... Parameters, hepcl_status (*function)(Parameters...)>
struct Wrapped<function> {
    template <size_t place>
    using Parameter = std::tuple_element_t<place, std::tuple<Parameters...>>;
    static constexpr size_t err_place = sizeof...(Parameters) - 1;

    static constexpr size_t out_place()
    {
        constexpr bool outs[] = {is_out<Parameters>...};
        size_t place = 0;
        while (place < err_place && !outs[place]) place++;
        return place;
    }

    template <size_t... places> static constexpr auto caller(std::index_sequence<places...>)
    {
        return [](Parameter<places>... arguments) {
            hepcl_error err;
            const hepcl_status status = function(arguments..., &err);
            if (status != HEPCL_OK) throw Error(status, err.message);
        };
    }

    static constexpr auto caller()
    {
        return caller(std::make_index_sequence<err_place>());
    }

    template <size_t... before, size_t... after>
    static constexpr auto maker(std::index_sequence<before...>, std::index_sequence<after...>)
    {
        return [](Parameter<before>... first, Parameter<out_place() + 1 + after>... last) {
            using Object = std::remove_pointer_t<std::remove_pointer_t<Parameter<out_place()>>>;
            Object *object = nullptr;
            caller()(first..., &object, last...);
            return Handle<Object>(object);
        };
    }

    static constexpr auto maker()
    {
        static_assert(out_place() < err_place, "this function makes no object; use hepcl::call");
        return maker(std::make_index_sequence<out_place()>(),
                     std::make_index_sequence<err_place - out_place() - 1>());
    }
};

template <typename Value> inline constexpr std::nullptr_t type_of = nullptr;
template <> inline constexpr hepcl_type type_of<float> = HEPCL_F32;
template <> inline constexpr hepcl_type type_of<double> = HEPCL_F64;
template <> inline constexpr hepcl_type type_of<uint8_t> = HEPCL_U8;
template <> inline constexpr hepcl_type type_of<uint16_t> = HEPCL_U16;
template <> inline constexpr hepcl_type type_of<uint32_t> = HEPCL_U32;
template <> inline constexpr hepcl_type type_of<uint64_t> = HEPCL_U64;
template <> inline constexpr hepcl_type type_of<int32_t> = HEPCL_I32;
template <> inline constexpr hepcl_type type_of<int64_t> = HEPCL_I64;

} // namespace detail

// call<function>(arguments) calls a function that has a status, without its argument `err`, and
// throws an Error if it fails.
template <auto function> inline constexpr auto call = detail::Wrapped<function>::caller();

// make<function>(arguments) also leaves out the argument `out`, and returns a Handle of that
// object. The handle is empty where C gives null, as after a reader's last event.
template <auto function> inline constexpr auto make = detail::Wrapped<function>::maker();

// A struct that starts with its size, such as hepcl_job_options, with that set and the rest zero.
template <typename Struct> constexpr Struct sized() noexcept
{
    Struct value{};
    value.size = sizeof value;
    return value;
}

// A column's values, row after row, which last as long as the table. Throws an Error with
// HEPCL_E_ARGUMENT unless the column exists, has this type, and is packed in the host's memory.
template <typename Value> const Value *data(const hepcl_table *table, const char *name)
{
    const auto refusal = [name](const char *cause) {
        return Error(HEPCL_E_ARGUMENT, "the column '" + std::string(name) + "' " + cause);
    };
    const hepcl_column *column = hepcl_table_find(table, name);
    if (!column) throw refusal("is not in the table");
    if (column->type != detail::type_of<Value>)
        throw refusal("has another type than the one asked for");
    if (column->stride != column->width * sizeof(Value)) throw refusal("has gaps between its rows");
    if (!column->data && hepcl_table_rows(table)) throw refusal("is on the device");
    return static_cast<const Value *>(column->data);
}

} // namespace hepcl

#endif
