// Times CUB as the throughput benchmark times ashsift: back-to-back runs on random data, after a
// warm-up, with every result verified. Runs are replayed from a captured CUDA graph, so that gaps
// between launches don't count against CUB.
//
// Usage: cub-throughput SIZES, such as 16,20,24.5. It prints the benchmark's JSON.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>
#include <functional>
#include <future>
#include <numeric>
#include <sstream>
#include <string>
#include <thrust/iterator/zip_iterator.h>
#include <vector>

using Word = uint32_t;

constexpr int SAMPLES = 9;
constexpr int MOST_RUNS = 100;
constexpr double SAMPLE_US = 2000;
constexpr auto WARM_UP = std::chrono::seconds(2);

#define CHECK(call) check((call), #call)

static void check(cudaError_t error, const char* call) {
    if (error == cudaSuccess) return;
    std::fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(error));
    std::exit(1);
}

template <class T>
static T* allocate(size_t len) {
    T* memory;
    CHECK(cudaMalloc(&memory, std::max<size_t>(len, 1) * sizeof(T)));
    CHECK(cudaMemset(memory, 0, len * sizeof(T)));
    return memory;
}

template <class T>
static std::vector<T> download(const T* memory, size_t len) {
    std::vector<T> values(len);
    CHECK(cudaMemcpy(values.data(), memory, len * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
}

static Word next_word(uint64_t& state) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return Word(state >> 32);
}

template <class T>
static T* upload(const std::vector<T>& values) {
    T* memory = allocate<T>(values.size());
    CHECK(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return memory;
}

// The same as benches/throughput/sorts.rs makes.
static std::vector<int> offsets_of(int len, Word (*length)(Word)) {
    std::vector<int> offsets = {0};
    for (uint64_t state = 6; offsets.back() < len;) offsets.push_back(std::min(len, offsets.back() + int(length(next_word(state)))));
    return offsets;
}

// The same random values on the host and on the device.
template <class T>
struct Input {
    std::vector<T> host;
    T* device;

    template <class Make>
    Input(size_t len, uint64_t state, Make make) : host(len) {
        for (T& value : host) value = make(next_word(state));
        device = upload(host);
    }
};

static auto flag(double share) {
    return [share](Word random) { return Word(random < share * 4294967296.0); };
}

struct Inputs {
    Input<Word> words, half, hundredth, keys, indices;
    Input<float> floats;
    Input<uint64_t> longs;

    explicit Inputs(size_t len)
        : words(len, 1, [](Word random) { return random; }),
          half(len, 2, flag(0.5)),
          hundredth(len, 3, flag(0.01)),
          keys(len, 4, [key = Word(0)](Word random) mutable { return key += flag(0.05)(random); }),
          indices(len, 0, [index = Word(0)](Word) mutable { return index++; }),
          floats(len, 5, [](Word random) { return float(random / 2147483648.0 - 1); }),
          longs(len, 7, [state = uint64_t(8)](Word random) mutable { return uint64_t(random) << 32 | next_word(state); }) {}
};

struct BelowHalf {
    __host__ __device__ bool operator()(Word value) const { return value < 0x80000000u; }
};

struct Case {
    std::string op;
    int len;
    // As in CUB: with no scratch, it only says how much it needs.
    std::function<cudaError_t(void* scratch, size_t& bytes, cudaStream_t)> run;
    std::function<bool()> is_right;

    bool replayed = true;
    void* scratch = nullptr;
    size_t scratch_bytes = 0;
    int runs = 0;
    cudaGraphExec_t graph = nullptr;
    std::vector<double> samples = {};
};

// Whether `output` holds the exclusive sums of `input`, restarting where `keys` change.
static bool is_scan(const Word* output, const Word* input, const Word* keys, int len) {
    std::vector<Word> got = download(output, len);
    Word sum = 0;
    for (int i = 0; i < len; i++) {
        if (keys && i > 0 && keys[i] != keys[i - 1]) sum = 0;
        if (got[i] != sum) return false;
        sum += input[i];
    }
    return true;
}

static bool is_float_scan(const float* output, const float* input, int len) {
    std::vector<float> got = download(output, len);
    double sum = 0;
    for (int i = 0; i < len; sum += input[i++]) {
        // Looser than for ashsift, because CUB rounds once for each tile along the way.
        if (!(std::abs(got[i] - sum) <= 1e-4 * std::sqrt(len))) return false;
    }
    return true;
}

template <class Keeps>
static bool is_selection(const Word* output, const Word* count, const Word* input, int len, Keeps keeps) {
    std::vector<Word> got = download(output, len);
    Word kept = 0;
    for (int i = 0; i < len; i++) {
        if (keeps(i) && got[kept++] != input[i]) return false;
    }
    return download(count, 1)[0] == kept;
}

static void add_cases(std::vector<Case>& cases, const Inputs& in, int len) {
    const Word *words = in.words.device, *host = in.words.host.data();
    Word* out = allocate<Word>(len);
    cases.push_back({"copy", len,
        [=](void* scratch, size_t&, cudaStream_t stream) {
            return scratch ? cudaMemcpyAsync(out, words, len * sizeof(Word), cudaMemcpyDeviceToDevice, stream) : cudaSuccess;
        },
        [=] { return std::equal(host, host + len, download(out, len).begin()); }});
    // In a graph the copy goes to a copy engine, which is slower for large ones. The faster counts.
    cases.push_back(cases.back());
    cases.back().replayed = false;

    out = allocate<Word>(len);
    cases.push_back({"scan", len,
        [=](void* scratch, size_t& bytes, cudaStream_t stream) {
            return cub::DeviceScan::ExclusiveSum(scratch, bytes, words, out, len, stream);
        },
        [=] { return is_scan(out, host, nullptr, len); }});

    float* float_out = allocate<float>(len);
    cases.push_back({"scan_f32", len,
        [=, &in](void* scratch, size_t& bytes, cudaStream_t stream) {
            return cub::DeviceScan::ExclusiveSum(scratch, bytes, in.floats.device, float_out, len, stream);
        },
        [=, &in] { return is_float_scan(float_out, in.floats.host.data(), len); }});

    out = allocate<Word>(len);
    cases.push_back({"scan_segmented", len,
        [=, &in](void* scratch, size_t& bytes, cudaStream_t stream) {
            return cub::DeviceScan::ExclusiveSumByKey(scratch, bytes, in.keys.device, words, out, len, cuda::std::equal_to<>{}, stream);
        },
        [=, &in] { return is_scan(out, host, in.keys.host.data(), len); }});

    out = allocate<Word>(1);
    cases.push_back({"reduce", len,
        [=](void* scratch, size_t& bytes, cudaStream_t stream) {
            return cub::DeviceReduce::Sum(scratch, bytes, words, out, len, stream);
        },
        [=] {
            Word sum = 0;
            for (int i = 0; i < len; i++) sum += host[i];
            return download(out, 1)[0] == sum;
        }});

    for (const Input<Word>* flags : {&in.half, &in.hundredth}) {
        out = allocate<Word>(len);
        Word* count = allocate<Word>(1);
        cases.push_back({flags == &in.half ? "compact_50" : "compact_1", len,
            [=](void* scratch, size_t& bytes, cudaStream_t stream) {
                return cub::DeviceSelect::Flagged(scratch, bytes, words, flags->device, out, count, len, stream);
            },
            [=] { return is_selection(out, count, host, len, [=](int i) { return flags->host[i] != 0; }); }});
    }

    out = allocate<Word>(len);
    Word* count = allocate<Word>(1);
    cases.push_back({"table_filter", len,
        [=](void* scratch, size_t& bytes, cudaStream_t stream) {
            return cub::DeviceSelect::If(scratch, bytes, words, out, count, len, BelowHalf{}, stream);
        },
        [=] { return is_selection(out, count, host, len, [=](int i) { return BelowHalf{}(host[i]); }); }});
}

#include "frame.cuh"
#include "grouping.cuh"
#include "sorts.cuh"

static void capture(Case& timed, int runs, cudaStream_t stream) {
    timed.runs = runs;
    if (!timed.replayed) return;
    cudaGraph_t graph;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int run = 0; run < runs; run++) CHECK(timed.run(timed.scratch, timed.scratch_bytes, stream));
    CHECK(cudaStreamEndCapture(stream, &graph));
    if (timed.graph) CHECK(cudaGraphExecDestroy(timed.graph));
    CHECK(cudaGraphInstantiate(&timed.graph, graph, 0));
    CHECK(cudaGraphDestroy(graph));
}

static void launch(const Case& timed, cudaStream_t stream) {
    if (timed.replayed) return CHECK(cudaGraphLaunch(timed.graph, stream));
    size_t bytes = timed.scratch_bytes;
    for (int run = 0; run < timed.runs; run++) CHECK(timed.run(timed.scratch, bytes, stream));
}

// Microseconds for one run. The untimed replay keeps the GPU busy while the timed one is launched.
static double sample(const Case& timed, cudaStream_t stream) {
    cudaEvent_t start, end;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    launch(timed, stream);
    CHECK(cudaEventRecord(start, stream));
    launch(timed, stream);
    CHECK(cudaEventRecord(end, stream));
    CHECK(cudaEventSynchronize(end));
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, start, end));
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(end));
    return milliseconds * 1000.0 / timed.runs;
}

static std::vector<int> parse_sizes(const char* list) {
    std::vector<int> sizes;
    std::stringstream parts(list);
    for (std::string part; std::getline(parts, part, ',');) {
        double log = std::atof(part.c_str());
        if (log < 8 || log > 30) return {};
        sizes.push_back(int(std::exp2(log)));
    }
    return sizes;
}

int main(int argc, char** argv) {
    std::vector<int> sizes = argc == 2 ? parse_sizes(argv[1]) : std::vector<int>();
    if (sizes.empty()) {
        std::fprintf(stderr, "usage: %s SIZES, as base-2 logarithms from 8 to 30, such as 16,20,24.5\n", argv[0]);
        return 2;
    }
    cudaDeviceProp device;
    CHECK(cudaGetDeviceProperties(&device, 0));
    std::fprintf(stderr, "CUB %d.%d.%d on %s\n", CUB_MAJOR_VERSION, CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION, device.name);

    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    Inputs inputs(*std::max_element(sizes.begin(), sizes.end()));
    std::vector<Case> cases;
    for (int len : sizes) {
        add_cases(cases, inputs, len);
        add_sorts(cases, inputs, len);
        add_grouping(cases, inputs, len);
        add_frames(cases, inputs, len);
    }
    for (Case& timed : cases) {
        CHECK(timed.run(nullptr, timed.scratch_bytes, stream));
        timed.scratch = allocate<char>(timed.scratch_bytes);
        capture(timed, 1, stream);
        capture(timed, std::clamp(int(SAMPLE_US / sample(timed, stream)), 4, MOST_RUNS), stream);
    }

    for (auto until = std::chrono::steady_clock::now() + WARM_UP; std::chrono::steady_clock::now() < until;) {
        for (Case& timed : cases) sample(timed, stream);
    }
    for (int round = 0; round < SAMPLES; round++) {
        for (Case& timed : cases) timed.samples.push_back(sample(timed, stream));
    }

    std::vector<std::future<bool>> verdicts;
    for (Case& timed : cases) verdicts.push_back(std::async(std::launch::async, timed.is_right));
    for (size_t i = 0; i < cases.size(); i++) {
        Case& timed = cases[i];
        if (!verdicts[i].get()) {
            std::fprintf(stderr, "%s of %d elements is wrong\n", timed.op.c_str(), timed.len);
            return 1;
        }
        std::sort(timed.samples.begin(), timed.samples.end());
        std::printf("%s\n{\"op\":\"%s\",\"n\":%d,\"median_us\":%.2f}", i ? "," : "[", timed.op.c_str(), timed.len, timed.samples[SAMPLES / 2]);
    }
    std::printf("\n]\n");
}
