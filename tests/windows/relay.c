/* A Windows program that lets the Python stand-in for Nsight Graphics answer in its place. Wine can start a Linux
 * program but not wait for it, so the two talk through files beside this program:
 *
 *   NAME.PID.call   written here: the arguments in UTF-16, each ended by a NUL.
 *                   The words of an --args follow a "--words".
 *   NAME.PID.reply  written by the test: one byte of exit code, then what to print. */
#ifdef _WIN32 /* The linter reads this file on Linux too. */

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

#include <shellapi.h>

enum {
    PATH_CHARACTERS = 1024,
    LINE_CHARACTERS = 32768,
    POLL_MS = 10,
    PATIENCE_MS = 120000,
    /* This exit code asks for a child instead, and for both to hang. */
    REPLY_HANG = 255,
};

static void write_words(FILE *call, wchar_t **words, int count)
{
    for (int i = 0; i < count; i++) {
        fwrite(words[i], sizeof(wchar_t), wcslen(words[i]) + 1, call);
    }
}

/* Windows' own rules split the replayer's command line, as they would when ngfx starts it. */
static void write_inner_words(FILE *call, const wchar_t *line)
{
    static wchar_t whole[LINE_CHARACTERS];
    swprintf(whole, LINE_CHARACTERS, L"--words %ls", line);
    int count = 0;
    wchar_t **words = CommandLineToArgvW(whole, &count);
    write_words(call, words, count);
}

static void hang_with_child(const wchar_t *self)
{
    wchar_t line[PATH_CHARACTERS];
    swprintf(line, PATH_CHARACTERS, L"\"%ls\" --sleep", self);
    STARTUPINFOW startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    CreateProcessW(self, line, NULL, NULL, FALSE, DETACHED_PROCESS, NULL, NULL, &startup, &child);
    Sleep(PATIENCE_MS);
}

static int play_reply(const wchar_t *self, const wchar_t *path)
{
    FILE *reply = NULL;
    for (int waited_ms = 0; waited_ms < PATIENCE_MS && !(reply = _wfopen(path, L"rb")); waited_ms += POLL_MS) {
        Sleep(POLL_MS);
    }
    if (!reply) {
        return 1;
    }
    int code = fgetc(reply);
    /* Text mode gives each line the CR LF that a Windows program prints. */
    _setmode(_fileno(stdout), _O_TEXT);
    for (int byte = fgetc(reply); byte != EOF; byte = fgetc(reply)) {
        putchar(byte);
    }
    fclose(reply);
    _wremove(path);
    if (code == REPLY_HANG) {
        hang_with_child(self);
    }
    return code;
}

int wmain(int count, wchar_t **words)
{
    if (count == 2 && wcscmp(words[1], L"--sleep") == 0) {
        Sleep(PATIENCE_MS);
        return 0;
    }
    wchar_t self[PATH_CHARACTERS];
    wchar_t paths[3][PATH_CHARACTERS];
    const wchar_t *const suffixes[] = {L"part", L"call", L"reply"};
    GetModuleFileNameW(NULL, self, PATH_CHARACTERS);
    for (int i = 0; i < 3; i++) {
        swprintf(paths[i], PATH_CHARACTERS, L"%ls.%lu.%ls", self, GetCurrentProcessId(), suffixes[i]);
    }
    FILE *call = _wfopen(paths[0], L"wb");
    if (!call) {
        return 1;
    }
    write_words(call, words + 1, count - 1);
    for (int i = 1; i < count; i++) {
        if (wcscmp(words[i - 1], L"--args") == 0) {
            write_inner_words(call, words[i]);
        }
    }
    fclose(call);
    _wrename(paths[0], paths[1]);
    return play_reply(self, paths[2]);
}

#endif
