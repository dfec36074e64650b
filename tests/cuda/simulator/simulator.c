/* The simulator computes what a GPU would, and catches what it is there to catch. */
#include "planted.h"
#include "sim/sim.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CUDA(call) cr_assert((call) == cudaSuccess, #call)

static unsigned out[PLANTED_THREADS];

static unsigned *device_words(void)
{
    void *words = NULL;
    cudaMalloc(&words, sizeof out);
    return words;
}

static void run_on(Planted which, unsigned *words)
{
    launch_planted(which, words, NULL);
    cudaMemcpy(out, words, sizeof out, cudaMemcpyDefault);
}

static void run(int which)
{
    run_on((Planted)which, device_words());
}

/* Does it in a child, which must die and say why. */
static void expect_caught(void (*misdeed)(int), int which, const char *words)
{
    int channel[2], status = 0;
    cr_assert(pipe(channel) == 0);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(channel[1], STDERR_FILENO);
        misdeed(which);
        _exit(0);
    }
    close(channel[1]);
    char said[512] = "";
    cr_expect(read(channel[0], said, sizeof said - 1) > 0, "not caught: %s", words);
    close(channel[0]);
    waitpid(child, &status, 0);
    cr_expect(status != 0 && strstr(said, words), "expected \"%s\", got \"%s\"", words, said);
}

Test(simulator, votes_shuffles_and_barriers_work_in_both_orders)
{
    for (int reverse = 0; reverse < 2; reverse++) {
        sim_settings()->reverse = reverse;
        run(SUM_IN_GROUPS);
        for (unsigned thread = 0; thread < PLANTED_THREADS; thread++)
            cr_assert_eq(out[thread], thread & 8 ? 0 : 8 * (thread & ~7u) + 28);
        run(VOTE_IN_GROUPS);
        cr_assert(out[0] == 0x49 && out[15] == 0x9200 && out[63] == 0x92000000);
        run(VOTE_IN_ONE_GROUP);
        cr_assert(out[0] == 0x49 && out[31] == 0x49 && out[63] == 0x92);
        run(VOTE_IN_BLOCK);
        cr_assert(out[0] == 2 && out[63] == 2);
        run(PASS_UP);
        cr_assert(out[2] == 1 && out[32] == 31 && out[63] == 62);
    }
}

Test(simulator, missing_barrier_shows_in_one_of_the_two_orders)
{
    sim_settings()->reverse = false;
    run(PASS_UP_WITHOUT_BARRIER);
    cr_assert_eq(out[40], 39);
    sim_settings()->reverse = true;
    run(PASS_UP_WITHOUT_BARRIER);
    cr_assert_neq(out[40], 39);
}

Test(simulator, divergent_barrier_is_caught)
{
    expect_caught(run, BARRIER_FOR_SOME, "divergent barrier: only 40 of 64");
    expect_caught(run, TWO_BARRIERS, "divergent barrier");
}

Test(simulator, lane_missing_from_a_vote_is_caught)
{
    expect_caught(run, VOTE_WITHOUT_A_LANE, "lanes 00002000 are missing from a vote");
    expect_caught(run, SHUFFLE_FROM_OUTSIDE, "reads lane 31");
}

enum { HOST_READS, OTHER_GPU_WRITES, PAST_THE_END, AFTER_FREE, KERNEL_READS_HOST };

static void misuse_memory(int how)
{
    unsigned *words = device_words();
    run_on(COUNT_UP, words);
    if (how == HOST_READS)
        _exit(*(volatile unsigned *)words != 0);
    if (how == OTHER_GPU_WRITES)
        cudaSetDevice(1);
    if (how == AFTER_FREE)
        cudaFree(words);
    if (how == KERNEL_READS_HOST)
        launch_planted(LOAD_FIRST, out, NULL);
    else
        launch_planted(COUNT_UP, words + (how == PAST_THE_END), NULL);
    cudaDeviceSynchronize();
}

Test(simulator, host_read_of_device_memory_is_caught)
{
    expect_caught(misuse_memory, HOST_READS, "device memory was touched");
}

Test(simulator, kernel_that_strays_from_its_memory_is_caught)
{
    expect_caught(misuse_memory, OTHER_GPU_WRITES, "device memory was touched");
    expect_caught(misuse_memory, PAST_THE_END, "device memory was touched");
    expect_caught(misuse_memory, AFTER_FREE, "device memory was touched");
    expect_caught(misuse_memory, KERNEL_READS_HOST, "not device memory");
    expect_caught(run, LOAD_MISALIGNED, "misaligned");
}

Test(simulator, work_waits_until_its_own_stream_is_waited_for)
{
    unsigned *words = device_words();
    cudaStream_t apart;
    CUDA(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
    CUDA(launch_planted(COUNT_UP, words, apart));
    CUDA(cudaMemcpy(out, words, sizeof out, cudaMemcpyDeviceToHost));
    cr_assert_neq(out[9], 9);
    CUDA(cudaStreamSynchronize(apart));
    CUDA(cudaMemcpy(out, words, sizeof out, cudaMemcpyDeviceToHost));
    cr_assert_eq(out[9], 9);
}

Test(simulator, legacy_stream_waits_for_blocking_ones)
{
    unsigned *words = device_words();
    cudaStream_t blocking;
    CUDA(cudaStreamCreate(&blocking));
    CUDA(launch_planted(COUNT_UP, words, blocking));
    CUDA(cudaMemcpy(out, words, sizeof out, cudaMemcpyDeviceToHost));
    cr_assert_eq(out[9], 9);
}

enum { ALLOCATE, FREE, WAIT_FOR_STREAM, WAIT_FOR_DEVICE, USE_LEGACY_STREAM, WAYS_TO_SPOIL };

/* Returns what ending the capture gave. */
static cudaError_t capture_around(int call, enum cudaStreamCaptureMode thread_mode)
{
    unsigned *words = device_words();
    cudaStream_t stream;
    cudaGraph_t graph = NULL;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaThreadExchangeStreamCaptureMode(&thread_mode);
    if (call == ALLOCATE)
        device_words();
    if (call == FREE)
        cudaFree(words);
    if (call == WAIT_FOR_STREAM)
        cudaStreamSynchronize(stream);
    if (call == WAIT_FOR_DEVICE)
        cudaDeviceSynchronize();
    if (call == USE_LEGACY_STREAM)
        launch_planted(COUNT_UP, words, NULL);
    cudaThreadExchangeStreamCaptureMode(&thread_mode);
    cudaError_t result = cudaStreamEndCapture(stream, &graph);
    cudaGraphDestroy(graph);
    return result;
}

static void spoil_capture(int call)
{
    capture_around(call, cudaStreamCaptureModeGlobal);
}

Test(simulator, forbidden_call_during_a_capture_ends_the_test)
{
    static const char *const names[WAYS_TO_SPOIL] = {"cudaMalloc", "cudaFree", "cudaStreamSynchronize",
                                                     "cudaDeviceSynchronize", "cudaLaunchKernel"};
    for (int call = 0; call < WAYS_TO_SPOIL; call++)
        expect_caught(spoil_capture, call, names[call]);
}

Test(simulator, relaxed_mode_allows_only_what_does_not_touch_the_capture)
{
    sim_settings()->lenient = true;
    for (int call = 0; call < WAYS_TO_SPOIL; call++) {
        cr_expect_eq(capture_around(call, cudaStreamCaptureModeGlobal), cudaErrorStreamCaptureInvalidated);
        cr_expect_eq(capture_around(call, cudaStreamCaptureModeRelaxed),
                     call <= FREE ? cudaSuccess : cudaErrorStreamCaptureInvalidated);
    }
}

static void *allocate_elsewhere(void *unused)
{
    (void)unused;
    return device_words();
}

Test(simulator, global_capture_binds_other_threads_and_a_thread_local_one_does_not)
{
    sim_settings()->lenient = true;
    cudaStream_t stream;
    CUDA(cudaStreamCreate(&stream));
    for (int global = 0; global < 2; global++) {
        pthread_t thread;
        cudaGraph_t graph = NULL;
        CUDA(cudaStreamBeginCapture(stream, global ? cudaStreamCaptureModeGlobal : cudaStreamCaptureModeThreadLocal));
        cr_assert(pthread_create(&thread, NULL, allocate_elsewhere, NULL) == 0 && pthread_join(thread, NULL) == 0);
        cr_expect_eq(cudaStreamEndCapture(stream, &graph), global ? cudaErrorStreamCaptureInvalidated : cudaSuccess);
        cudaGraphDestroy(graph);
    }
}
