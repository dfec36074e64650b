/* The command's progress bar, as a callback for the library's long calls. */
#pragma once

/* An LwProgress that calls show_progress and never cancels. Its context points to the seconds_now() at which the call
 * started. Afterwards, clear the bar with show_progress(started, 1.0), since a failed call may not reach 1. */
int print_progress(void *started, double fraction);
