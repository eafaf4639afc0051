/* Takes a lock on a file as soon as it can, and goes on writing under it. It says how it fares. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int main(int count, char **arguments) {
    struct flock whole = {.l_type = F_WRLCK};
    int file = open(arguments[1], O_RDWR | O_CREAT, 0666);
    setlinebuf(stdout);
    for (; fcntl(file, F_SETLK, &whole); usleep(300000))
        puts(errno == EAGAIN ? "REFUSED" : "IO-ERROR");
    for (;; usleep(300000))
        puts(pwrite(file, "x", 1, 0) == 1 && !fsync(file) ? "HOLDING" : "IO-ERROR");
}
