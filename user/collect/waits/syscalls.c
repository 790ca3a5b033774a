// SPDX-License-Identifier: MIT
#include "collect/waits/syscalls.h"

#include <stddef.h>

#include "base/macros.h"

#define NONE SYSCALL_LIMIT

/* Each is followed by that of its 32-bit tasks. On other architectures the hooks tell no sleeps. */
enum abi {
	ABI_X86_64,
	ABI_I386,
	ABI_ARM64,
	ABI_ARM,
	ABI_COUNT,
};

#ifdef __aarch64__
#define NATIVE ABI_ARM64
#else
#define NATIVE ABI_X86_64
#endif

/* No header has the numbers of two ABIs at once. */
static const struct {
	__u8 wait;
	__u16 numbers[ABI_COUNT];
} calls[] = {
	/* clang-format off */
	{ WAIT_RESTARTED, {  219,    0,  128,    0 } }, /* restart_syscall */
	{ WAIT_DISK,      {   74,  118,   82,  118 } }, /* fsync */
	{ WAIT_DISK,      {   75,  148,   83,  148 } }, /* fdatasync */
	{ WAIT_DISK,      {  162,   36,   81,   36 } }, /* sync */
	{ WAIT_DISK,      {  306,  344,  267,  373 } }, /* syncfs */
	{ WAIT_DISK,      {   26,  144,  227,  144 } }, /* msync */
	{ WAIT_DISK,      {  277,  314,   84,  341 } }, /* sync_file_range */
	{ WAIT_FUTEX,     {  202,  240,   98,  240 } }, /* futex */
	{ WAIT_FUTEX,     { NONE,  422, NONE,  422 } }, /* futex_time64 */
	{ WAIT_FUTEX,     {  449,  449,  449,  449 } }, /* futex_waitv */
	{ WAIT_FUTEX,     {  455,  455,  455,  455 } }, /* futex_wait */
	{ WAIT_TIMER,     {   35,  162,  101,  162 } }, /* nanosleep */
	{ WAIT_TIMER,     {  230,  267,  115,  265 } }, /* clock_nanosleep */
	{ WAIT_TIMER,     { NONE,  407, NONE,  407 } }, /* clock_nanosleep_time64 */
	{ WAIT_FD,        {    0,    3,   63,    3 } }, /* read */
	{ WAIT_FD,        {    1,    4,   64,    4 } }, /* write */
	{ WAIT_FD,        {   19,  145,   65,  145 } }, /* readv */
	{ WAIT_FD,        {   20,  146,   66,  146 } }, /* writev */
	{ WAIT_FD,        {   17,  180,   67,  180 } }, /* pread64 */
	{ WAIT_FD,        {   18,  181,   68,  181 } }, /* pwrite64 */
	{ WAIT_FD,        {  295,  333,   69,  361 } }, /* preadv */
	{ WAIT_FD,        {  296,  334,   70,  362 } }, /* pwritev */
	{ WAIT_FD,        {  327,  378,  286,  392 } }, /* preadv2 */
	{ WAIT_FD,        {  328,  379,  287,  393 } }, /* pwritev2 */
	{ WAIT_FD,        {    2,    5, NONE,    5 } }, /* open */
	{ WAIT_FD,        {  257,  295,   56,  322 } }, /* openat */
	{ WAIT_FD,        {  437,  437,  437,  437 } }, /* openat2 */
	{ WAIT_FD,        {   16,   54,   29,   54 } }, /* ioctl */
	{ WAIT_FD,        {    7,  168, NONE,  168 } }, /* poll */
	{ WAIT_FD,        {  271,  309,   73,  336 } }, /* ppoll */
	{ WAIT_FD,        { NONE,  414, NONE,  414 } }, /* ppoll_time64 */
	{ WAIT_FD,        {   23,   82, NONE, NONE } }, /* select */
	{ WAIT_FD,        { NONE,  142, NONE,  142 } }, /* _newselect */
	{ WAIT_FD,        {  270,  308,   72,  335 } }, /* pselect6 */
	{ WAIT_FD,        { NONE,  413, NONE,  413 } }, /* pselect6_time64 */
	{ WAIT_FD,        {  232,  256, NONE,  252 } }, /* epoll_wait */
	{ WAIT_FD,        {  281,  319,   22,  346 } }, /* epoll_pwait */
	{ WAIT_FD,        {  441,  441,  441,  441 } }, /* epoll_pwait2 */
	{ WAIT_FD,        { NONE,  102, NONE, NONE } }, /* socketcall */
	{ WAIT_FD,        {   43, NONE,  202,  285 } }, /* accept */
	{ WAIT_FD,        {  288,  364,  242,  366 } }, /* accept4 */
	{ WAIT_FD,        {   42,  362,  203,  283 } }, /* connect */
	{ WAIT_FD,        { NONE, NONE, NONE,  291 } }, /* recv */
	{ WAIT_FD,        { NONE, NONE, NONE,  289 } }, /* send */
	{ WAIT_FD,        {   45,  371,  207,  292 } }, /* recvfrom */
	{ WAIT_FD,        {   44,  369,  206,  290 } }, /* sendto */
	{ WAIT_FD,        {   47,  372,  212,  297 } }, /* recvmsg */
	{ WAIT_FD,        {   46,  370,  211,  296 } }, /* sendmsg */
	{ WAIT_FD,        {  299,  337,  243,  365 } }, /* recvmmsg */
	{ WAIT_FD,        { NONE,  417, NONE,  417 } }, /* recvmmsg_time64 */
	{ WAIT_FD,        {  307,  345,  269,  374 } }, /* sendmmsg */
	{ WAIT_FD,        {   40,  187,   71,  187 } }, /* sendfile */
	{ WAIT_FD,        { NONE,  239, NONE,  239 } }, /* sendfile64 */
	{ WAIT_FD,        {  275,  313,   76,  340 } }, /* splice */
	{ WAIT_FD,        {  276,  315,   77,  342 } }, /* tee */
	{ WAIT_FD,        {  278,  316,   75,  343 } }, /* vmsplice */
	{ WAIT_FD,        {  242,  279,  182,  276 } }, /* mq_timedsend */
	{ WAIT_FD,        {  243,  280,  183,  277 } }, /* mq_timedreceive */
	{ WAIT_FD,        { NONE,  418, NONE,  418 } }, /* mq_timedsend_time64 */
	{ WAIT_FD,        { NONE,  419, NONE,  419 } }, /* mq_timedreceive_time64 */
	{ WAIT_FD,        {  426,  426,  426,  426 } }, /* io_uring_enter */
	/* clang-format on */
};

void syscall_waits_fill(struct syscall_waits *waits)
{
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		if (calls[i].numbers[NATIVE] != NONE)
			waits->native[calls[i].numbers[NATIVE]] = calls[i].wait;
		if (calls[i].numbers[NATIVE + 1] != NONE)
			waits->compat[calls[i].numbers[NATIVE + 1]] = calls[i].wait;
	}
}
