/* Two repairs that let Rust programs run under Wine 8. It is built as bcryptprimitives.dll, which they all load. */
#include <windows.h>
#include <ntsecapi.h>
#include <string.h>

/* Wine 8 has no such function, and a program that imports it ends with code 53. */
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }

/* For a range that is not locked, Wine 8 gives another error than Windows, and Rust's File::unlock fails on it. */
static BOOL WINAPI unlock_file(HANDLE file, DWORD start_low, DWORD start_high, DWORD size_low, DWORD size_high) {
    BOOL done = UnlockFile(file, start_low, start_high, size_low, size_high);
    if (!done && GetLastError() == ERROR_LOCK_VIOLATION) SetLastError(ERROR_NOT_LOCKED);
    return done;
}

static void replace_import(BYTE *program, const char *name, void *replacement) {
    IMAGE_NT_HEADERS *image = (IMAGE_NT_HEADERS *)(program + ((IMAGE_DOS_HEADER *)program)->e_lfanew);
    DWORD table = image->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    for (IMAGE_IMPORT_DESCRIPTOR *library = (void *)(program + table); table && library->Name; library++) {
        IMAGE_THUNK_DATA *wanted = (void *)(program + library->OriginalFirstThunk);
        void **address = (void **)(program + library->FirstThunk);
        for (; wanted->u1.AddressOfData; wanted++, address++) {
            if (IMAGE_SNAP_BY_ORDINAL(wanted->u1.Ordinal)) continue;
            IMAGE_IMPORT_BY_NAME *import = (void *)(program + wanted->u1.AddressOfData);
            if (strcmp((const char *)import->Name, name) != 0) continue;
            DWORD protection;
            VirtualProtect(address, sizeof *address, PAGE_READWRITE, &protection);
            *address = replacement;
            VirtualProtect(address, sizeof *address, protection, &protection);
        }
    }
}

BOOL WINAPI DllMain(HINSTANCE library, DWORD event, void *unused) {
    if (event == DLL_PROCESS_ATTACH) replace_import((BYTE *)GetModuleHandleW(NULL), "UnlockFile", unlock_file);
    return TRUE;
}
