// ashsift for C++17: owners, typed views and exceptions over ashsift.h, which documents each call.
// docs/c.md is the manual.
//
// - A call that fails throws ashsift::Error. Without exceptions it prints the message and aborts.
// - Each struct_size is set for you.
// - What a callback throws is caught before it reaches the library, and thrown again by the call that ran the callback.
// - get() gives the C object, for the calls that have no method here.
#ifndef ASHSIFT_HPP
#define ASHSIFT_HPP

#include <array>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "ashsift.h"

struct VkDispatchIndirectCommand;
struct VkDrawIndexedIndirectCommand;
struct VkDrawIndirectCommand;

namespace ashsift {

class Error : public std::runtime_error {
public:
    Error(ashsift_status status, const char *message) : std::runtime_error(message), status_(status) {}
    ashsift_status status() const noexcept { return status_; }

private:
    ashsift_status status_;
};

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)

namespace detail {
inline thread_local std::exception_ptr thrown;

// Runs a callback, and says whether it returned. The first exception waits for `check`.
template <class F> bool returns(F &&callback) noexcept {
    // The callback's own calls must not throw an earlier one's.
    std::exception_ptr earlier = std::exchange(thrown, nullptr);
    try {
        callback();
        thrown = earlier;
        return true;
    } catch (...) {
        thrown = earlier ? earlier : std::current_exception();
        return false;
    }
}
} // namespace detail

// Takes the result of any call of ashsift.h.
inline void check(ashsift_status status) {
    if (detail::thrown) std::rethrow_exception(std::exchange(detail::thrown, nullptr));
    if (status != ASHSIFT_OK) throw Error(status, ashsift_last_error());
}

#else

namespace detail {
template <class F> bool returns(F &&callback) noexcept { return callback(), true; }
} // namespace detail

inline void check(ashsift_status status) {
    if (status == ASHSIFT_OK) return;
    std::fprintf(stderr, "%s\n", ashsift_last_error());
    std::abort();
}

#endif

namespace detail {

template <class Info> Info sized(Info info) { return info.struct_size = sizeof info, info; }

// Calls a function whose last parameter gets its result.
template <class Result, class F, class... Arguments> Result give(F function, Arguments... arguments) {
    Result result{};
    check(function(arguments..., &result));
    return result;
}

// The same for a result that has a struct_size.
template <class Result, class F, class Object> Result ask(F function, Object object) {
    Result result = sized(Result{});
    check(function(object, &result));
    return result;
}

template <class T, void (*destroy)(T *)> class Owner {
public:
    // NULL once it has been moved from, which every call refuses.
    T *get() const noexcept { return own_.get(); }

protected:
    template <class F, class... Arguments> void create(F function, Arguments... arguments) {
        T *made = nullptr;
        ashsift_status status = function(arguments..., &made);
        own_.reset(made);
        check(status);
    }

private:
    struct Destroy {
        void operator()(T *own) const noexcept { destroy(own); }
    };
    std::unique_ptr<T, Destroy> own_;
};

// Keeps a parameter out of deduction, so that its argument may be converted.
template <class T> using Exactly = typename std::enable_if<true, T>::type;

template <class Range> size_t bytes_of(const Range &range) {
    static_assert(std::is_trivially_copyable_v<std::remove_reference_t<decltype(*std::data(range))>>);
    return std::size(range) * sizeof *std::data(range);
}

// The functions of a graph's passes, which its programs and jobs keep too.
using Record = std::function<void(ashsift_vk_command_buffer, const ashsift_recording *)>;
using Passes = std::vector<std::shared_ptr<Record>>;

} // namespace detail

// Elements of T. It converts to the ashsift_view that an operation's struct takes.
template <class T> struct View {
    ashsift_view handle{};
    operator ashsift_view() const noexcept { return handle; }
};
template <class T> struct Import : View<T> {};
template <class T> struct Parameter : View<T> {};
template <class T> struct Readout {
    ashsift_readout handle{};
};
// The element of packed flags.
struct Bit;

class Graph;

// Says which ashsift_type a T is. Any other T is an array of words, which is enough to move it. For a kernel to see its
// fields, specialize this with a `declare` that calls Graph::structure.
template <class T> struct Element {
    static ashsift_type declare(Graph &graph) {
        static_assert(std::is_trivially_copyable_v<T> && sizeof(T) % 4 == 0, "an element is whole words of plain data");
        static_assert(!std::is_arithmetic_v<T>, "use a type such as uint32_t or int64_t");
        return Element<std::array<uint32_t, sizeof(T) / 4>>::declare(graph);
    }
};

#define ASHSIFT_ELEMENT(T, type)                                                                                       \
    template <> struct Element<T> {                                                                                    \
        static ashsift_type declare(Graph &) { return type; }                                                          \
    }
ASHSIFT_ELEMENT(uint32_t, ASHSIFT_U32);
ASHSIFT_ELEMENT(int32_t, ASHSIFT_I32);
ASHSIFT_ELEMENT(float, ASHSIFT_F32);
ASHSIFT_ELEMENT(uint64_t, ASHSIFT_U64);
ASHSIFT_ELEMENT(int64_t, ASHSIFT_I64);
ASHSIFT_ELEMENT(double, ASHSIFT_F64);
ASHSIFT_ELEMENT(VkDrawIndirectCommand, ASHSIFT_DRAW_COMMAND);
ASHSIFT_ELEMENT(VkDrawIndexedIndirectCommand, ASHSIFT_DRAW_INDEXED_COMMAND);
ASHSIFT_ELEMENT(VkDispatchIndirectCommand, ASHSIFT_DISPATCH_COMMAND);
#undef ASHSIFT_ELEMENT

// The host's memory. It must outlive the Gpu and all that is made from that, and any thread may call it.
class Allocator {
public:
    virtual ~Allocator() = default;
    // Throws if it cannot, or gives no `memory`.
    virtual ashsift_allocation allocate(const ashsift_allocation_request &request) = 0;
    virtual void free(void *token) noexcept = 0;
};

class Gpu : public detail::Owner<ashsift_gpu, ashsift_gpu_destroy> {
public:
    static Gpu headless(ashsift_headless_info info = {}) {
        Gpu gpu;
        gpu.create(ashsift_gpu_create_headless, &(info = detail::sized(info)));
        return gpu;
    }

    explicit Gpu(ashsift_device_info info, Allocator *allocator = nullptr) {
        if (allocator) {
            info.allocator_user = allocator;
            info.allocate = [](void *user, const ashsift_allocation_request *request, ashsift_allocation *given) {
                constexpr int32_t success = 0, out_of_device_memory = -2;
                detail::returns([&] { *given = static_cast<Allocator *>(user)->allocate(*request); });
                return given->memory ? success : out_of_device_memory;
            };
            info.free = [](void *user, void *token) { static_cast<Allocator *>(user)->free(token); };
        }
        create(ashsift_gpu_create, &(info = detail::sized(info)));
    }

    ashsift_gpu_properties properties() const {
        return detail::ask<ashsift_gpu_properties>(ashsift_gpu_get_properties, get());
    }
    ashsift_gpu_stats stats() const { return detail::ask<ashsift_gpu_stats>(ashsift_gpu_get_stats, get()); }
    std::string validation_messages() const {
        return detail::give<const char *>(ashsift_gpu_validation_messages, get());
    }

    // Calls `use(queue)`.
    template <class F> void with_queue(F use) const {
        auto call = [](void *user, ashsift_vk_queue queue) {
            detail::returns([&] { (*static_cast<F *>(user))(queue); });
        };
        check(ashsift_gpu_with_queue(get(), call, &use));
    }

    struct Calibration {
        std::string profile, gains;
    };
    // `progress(share)` says whether to go on. If it cancels, there is no result.
    template <class F> std::optional<Calibration> calibrate(F progress) const {
        auto call = [](void *user, float share) -> ashsift_bool {
            bool goes_on = false;
            return detail::returns([&] { goes_on = (*static_cast<F *>(user))(share); }) && goes_on;
        };
        auto made = detail::sized(ashsift_calibration{});
        ashsift_status status = ashsift_gpu_calibrate(get(), call, &progress, &made);
        if (status == ASHSIFT_ERROR_CANCELLED) return check(ASHSIFT_OK), std::nullopt;
        return check(status), Calibration{made.profile, made.gains};
    }
    Gpu with_profile(const std::string &profile) const {
        Gpu tuned;
        tuned.create(ashsift_gpu_create_with_profile, get(), profile.data(), profile.size());
        return tuned;
    }

private:
    Gpu() = default;
};

template <class T> class Buffer : public detail::Owner<ashsift_buffer, ashsift_buffer_destroy> {
    static_assert(std::is_trivially_copyable_v<T>, "a buffer holds plain data");

public:
    // `len` elements from `data`, or zeros. `usage` is VkBufferUsageFlags.
    Buffer(const Gpu &gpu, size_t len, const T *data = nullptr, uint32_t usage = 0) {
        ashsift_buffer_info info{sizeof info, bytes(len), len ? data : nullptr, nullptr, usage};
        create(ashsift_buffer_create, gpu.get(), &info);
    }
    Buffer(const Gpu &gpu, const std::vector<T> &values) : Buffer(gpu, values.size(), values.data()) {}
    // Braces hold values, never a length: `{1000}` is one element.
    Buffer(const Gpu &gpu, std::initializer_list<T> values) : Buffer(gpu, values.size(), values.begin()) {}
    Buffer(const Gpu &, std::initializer_list<T>, const T *, uint32_t = 0) = delete;

    ashsift_region region() const { return detail::give<ashsift_region>(ashsift_buffer_get_region, get()); }
    size_t size() const { return region().bytes / sizeof(T); }

    void write(const std::vector<T> &values, size_t first = 0) {
        check(ashsift_buffer_write(get(), bytes(first), values.data(), bytes(values.size())));
    }
    std::vector<T> read() const {
        std::vector<T> values(size());
        check(ashsift_buffer_read(get(), 0, values.data(), bytes(values.size())));
        return values;
    }

    // Those of so many elements. It saturates, so that too many are refused.
    static size_t bytes(size_t len) noexcept { return len > SIZE_MAX / sizeof(T) ? SIZE_MAX : len * sizeof(T); }
};

class Image : public detail::Owner<ashsift_image, ashsift_image_destroy> {
public:
    Image(const Gpu &gpu, ashsift_image_info info, bool linear = false) {
        create(ashsift_image_create, gpu.get(), &(info = detail::sized(info)), linear);
    }

    // `texels` is an array or a vector that is as long as the level.
    template <class Range> void write(size_t level, const Range &texels) {
        check(ashsift_image_write(get(), level, std::data(texels), detail::bytes_of(texels)));
    }
    template <class Range> void read(size_t level, Range &texels) const {
        check(ashsift_image_read(get(), level, std::data(texels), detail::bytes_of(texels)));
    }
};

class Graph : public detail::Owner<ashsift_graph, ashsift_graph_destroy> {
public:
    Graph(const Gpu &gpu, const char *name) { create(ashsift_graph_create, gpu.get(), name); }
    static Graph debug(const Gpu &gpu, const char *name) {
        Graph graph;
        graph.create(ashsift_graph_create_debug, gpu.get(), name);
        return graph;
    }

    template <class T> ashsift_type type() { return Element<T>::declare(*this); }

    // For Element<T>::declare: `structure<T>("Name", {field("a", &T::a), field("b", &T::b)})`.
    template <class T> ashsift_type structure(const char *name, std::initializer_list<ashsift_field> fields) {
        return detail::give<ashsift_type>(ashsift_type_struct, get(), name, sizeof(T), fields.begin(), fields.size());
    }
    template <class T, class F> ashsift_field field(const char *name, F T::*member) {
        const T whole{};
        auto offset = reinterpret_cast<const char *>(&(whole.*member)) - reinterpret_cast<const char *>(&whole);
        return {name, static_cast<size_t>(offset), type<F>()};
    }

    template <class T> Import<T> import(const char *name, size_t len) {
        return {make<T>(ashsift_graph_import, name, type<T>(), len)};
    }
    template <class T>
    View<T> transient(const char *name, size_t len, ashsift_clearing clearing = ASHSIFT_CLEAR_WHERE_READ) {
        return make<T>(ashsift_graph_transient, name, type<T>(), len, clearing);
    }
    View<Bit> transient_flags(const char *name, size_t len) {
        return make<Bit>(ashsift_graph_transient_flags, name, len);
    }
    template <class T> Parameter<T> parameter(const char *name) {
        return {make<T>(ashsift_graph_parameter, name, type<T>())};
    }
    template <class T> View<T> constant(const char *name, const std::vector<T> &values) {
        return make<T>(ashsift_graph_constant, name, type<T>(), values.data(), detail::bytes_of(values));
    }
    template <class T> View<T> view(const Buffer<T> &buffer) {
        return make<T>(ashsift_graph_buffer, buffer.get(), type<T>());
    }
    template <class T> Readout<T> readout(View<T> value) {
        return {detail::give<ashsift_readout>(ashsift_graph_readout, get(), value)};
    }
    ashsift_image_view import_image(const char *name, ashsift_image_info info) {
        return detail::give<ashsift_image_view>(ashsift_graph_import_image, get(), name, &(info = detail::sized(info)));
    }

    template <class T> size_t len(View<T> view) const { return detail::give<size_t>(ashsift_view_len, get(), view); }
    template <class T> View<T> slice(View<T> whole, size_t first, size_t len) {
        return make<T>(ashsift_view_slice, whole, first, len);
    }
    template <class T> View<T> concat(const std::vector<View<T>> &parts) {
        std::vector<ashsift_view> handles(parts.begin(), parts.end());
        return make<T>(ashsift_view_concat, handles.data(), handles.size());
    }
    template <class T> View<T> limit(View<T> whole, View<uint32_t> count) {
        return make<T>(ashsift_view_limit, whole, count);
    }
    template <class To> View<To> cast(ashsift_view whole) { return make<To>(ashsift_view_cast, whole, type<To>()); }
    View<Bit> packed_flags(View<uint32_t> words, size_t bit_offset, size_t len) {
        return make<Bit>(ashsift_view_packed_flags, words, bit_offset, len);
    }
    View<uint32_t> instance_count(ashsift_view command) { return make<uint32_t>(ashsift_view_instance_count, command); }
    ashsift_image_view level(ashsift_image_view image, size_t level) {
        return detail::give<ashsift_image_view>(ashsift_image_view_level, get(), image, level);
    }

    template <class T> void declare_use(Import<T> imported, ashsift_uses before, ashsift_uses after) {
        check(ashsift_graph_declare_use(get(), imported, before, after));
    }
    void declare_use(ashsift_image_view imported, ashsift_uses before, ashsift_uses after) {
        check(ashsift_graph_declare_image_use(get(), imported, before, after));
    }

    template <class T> void fill(View<T> target, const detail::Exactly<T> &value) {
        check(ashsift_add_fill(get(), target, &value, sizeof value));
    }
    template <class T> void copy(View<T> source, View<T> target) { check(ashsift_add_copy(get(), source, target)); }

#define ASHSIFT_ADD(kind)                                                                                              \
    void add(ashsift_##kind info) { check(ashsift_add_##kind(get(), &(info = detail::sized(info)))); }
    ASHSIFT_ADD(arg_max) ASHSIFT_ADD(arg_min) ASHSIFT_ADD(compact) ASHSIFT_ADD(expand) ASHSIFT_ADD(flag_offsets)
    ASHSIFT_ADD(gather) ASHSIFT_ADD(histogram) ASHSIFT_ADD(kernel) ASHSIFT_ADD(key_ranges) ASHSIFT_ADD(partition)
    ASHSIFT_ADD(reduce) ASHSIFT_ADD(reduce_by_key) ASHSIFT_ADD(run_lengths) ASHSIFT_ADD(scan) ASHSIFT_ADD(scatter)
    ASHSIFT_ADD(search) ASHSIFT_ADD(segment_offsets) ASHSIFT_ADD(segmented_layout) ASHSIFT_ADD(segmented_reduce)
    ASHSIFT_ADD(sort) ASHSIFT_ADD(spirv_kernel) ASHSIFT_ADD(top_k) ASHSIFT_ADD(workgroup_kernel)
#undef ASHSIFT_ADD

    // Gives the text of a file that GLSL includes, if there is one.
    using Includes = std::function<std::optional<std::string>(const char *name)>;
    void add(const ashsift_kernel &kernel, Includes includes) { add_including(kernel, std::move(includes)); }
    void add(const ashsift_workgroup_kernel &kernel, Includes includes) { add_including(kernel, std::move(includes)); }

    // Keeps what `predicate` chooses, in place of flags.
    void add(ashsift_compact compact, ashsift_kernel predicate) {
        compact.predicate = &(predicate = detail::sized(predicate));
        add(compact);
    }

    // `body()` adds a round's work to this graph.
    template <class F> void add(ashsift_repeat repeat, F body) {
        repeat.user = &body;
        repeat.body = [](void *user, ashsift_graph *) {
            return detail::returns(*static_cast<F *>(user)) ? ASHSIFT_OK : ASHSIFT_ERROR_INVALID;
        };
        check(ashsift_add_repeat(get(), &(repeat = detail::sized(repeat))));
    }
    // In a loop's body: `now` and `next`.
    template <class T> std::pair<View<T>, View<T>> round_pair(View<T> state) {
        View<T> now, next;
        check(ashsift_round_pair(get(), state, &now.handle, &next.handle));
        return {now, next};
    }
    View<uint32_t> round_index() { return make<uint32_t>(ashsift_round_index); }

    // `record(commands, recording)` is kept for as long as a job may call it. If it throws, the rest of the job is
    // still recorded, and `Job::run` and `Job::submit` still submit that.
    void add(ashsift_pass pass, detail::Record record) {
        pass.user = passes_.emplace_back(std::make_shared<detail::Record>(std::move(record))).get();
        pass.record = [](void *user, ashsift_vk_command_buffer commands, const ashsift_recording *recording) {
            detail::returns([&] { (*static_cast<detail::Record *>(user))(commands, recording); });
        };
        check(ashsift_add_pass(get(), &(pass = detail::sized(pass))));
    }

private:
    friend class Program;
    Graph() = default;

    template <class T, class F, class... Arguments> View<T> make(F function, Arguments... arguments) {
        return {detail::give<ashsift_view>(function, get(), arguments...)};
    }

    template <class Kernel> void add_including(Kernel kernel, Includes includes) {
        std::pair<Includes, std::optional<std::string>> state{std::move(includes), std::nullopt};
        kernel.include_user = &state;
        kernel.include = [](void *user, const char *name) {
            auto &own = *static_cast<decltype(state) *>(user);
            return detail::returns([&] { own.second = own.first(name); }) && own.second ? own.second->c_str() : nullptr;
        };
        add(kernel);
    }

    detail::Passes passes_;
};

template <class T, size_t N> struct Element<std::array<T, N>> {
    static ashsift_type declare(Graph &graph) {
        return detail::give<ashsift_type>(ashsift_type_array, graph.get(), graph.type<T>(), N);
    }
};
template <class T, size_t N> struct Element<T[N]> : Element<std::array<T, N>> {};

class Program : public detail::Owner<ashsift_program, ashsift_program_destroy> {
public:
    Program(const Gpu &gpu, const Graph &graph) : passes_(graph.passes_) {
        create(ashsift_program_create, gpu.get(), graph.get());
    }

    ashsift_plan plan() const { return detail::ask<ashsift_plan>(ashsift_program_get_plan, get()); }
    template <class T> uint32_t usage(Import<T> imported) const {
        return detail::give<uint32_t>(ashsift_program_get_usage, get(), imported);
    }

private:
    friend class Job;
    detail::Passes passes_;
};

class Scratch : public detail::Owner<ashsift_scratch, ashsift_scratch_destroy> {
public:
    Scratch(const Gpu &gpu, const std::vector<const ashsift_program *> &programs) {
        create(ashsift_scratch_create, gpu.get(), programs.data(), programs.size());
    }
};

class Job : public detail::Owner<ashsift_job, ashsift_job_destroy> {
public:
    explicit Job(const Program &program, ashsift_job_info info = {}) : passes_(program.passes_) {
        create(ashsift_job_create, program.get(), &(info = detail::sized(info)));
    }

    template <class T> void bind(Import<T> imported, ashsift_vk_buffer buffer, uint64_t offset, uint64_t bytes) {
        check(ashsift_job_bind(get(), imported, buffer, offset, bytes));
    }
    template <class T> void bind(Import<T> imported, const Buffer<T> &buffer, size_t first = 0) {
        check(ashsift_job_bind_buffer(get(), imported, buffer.get(), buffer.bytes(first)));
    }
    void bind(ashsift_image_view imported, const Image &image) {
        check(ashsift_job_bind_image(get(), imported, image.get()));
    }
    void bind(ashsift_image_view imported, ashsift_host_image image) {
        check(ashsift_job_bind_host_image(get(), imported, &(image = detail::sized(image))));
    }
    template <class T> void set(Parameter<T> parameter, const detail::Exactly<T> &value) {
        check(ashsift_job_set(get(), parameter, &value, sizeof value));
    }

    void record(ashsift_vk_command_buffer commands) { check(ashsift_job_record(get(), commands)); }
    void run() { check(ashsift_job_run(get())); }
    void submit() { check(ashsift_job_submit(get())); }
    // Gives false if the time ran out.
    bool wait(uint64_t nanoseconds = UINT64_MAX) {
        ashsift_status status = ashsift_job_wait(get(), nanoseconds);
        return status != ASHSIFT_ERROR_TIMEOUT && (check(status), true);
    }
    // Throws if a run that has ended failed.
    void status() { check(ashsift_job_status(get())); }

    template <class T> T result(Readout<T> readout) {
        T value{};
        check(ashsift_job_get(get(), readout.handle, &value, sizeof value));
        return value;
    }
    // Each operation's name and nanoseconds.
    std::vector<std::pair<std::string, uint64_t>> timings() {
        const ashsift_timing *rows = nullptr;
        std::vector<std::pair<std::string, uint64_t>> all(detail::give<size_t>(ashsift_job_timings, get(), &rows));
        for (size_t i = 0; i < all.size(); i++) all[i] = {rows[i].name, rows[i].nanoseconds};
        return all;
    }
    std::string messages() { return detail::give<const char *>(ashsift_job_messages, get()); }

private:
    detail::Passes passes_;
};

} // namespace ashsift

#endif
