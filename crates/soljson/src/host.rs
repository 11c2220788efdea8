//! Passes texts between the module and its JavaScript host.
//!
//! The host holds a queue of texts for the module. This file has the crate's only unsafe code,
//! which is the calls to the host. They are sound because the host reads or writes exactly the
//! bytes that a call names, and only during that call.

use std::panic;

mod imports {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        /// The number of bytes in the first text of the queue.
        pub(super) safe fn text_length() -> usize;
        /// Removes the first text from the queue, and writes its bytes at `start`.
        pub(super) fn take_text(start: *mut u8);
        /// Queues the text of an import and returns true, or else queues the reason for failing.
        pub(super) fn load_import(name: *const u8, length: usize) -> bool;
        /// Receives the result of the export that is running.
        pub(super) fn give_result(start: *const u8, length: usize);
        /// Receives a sentence that says what is wrong with the export's arguments.
        pub(super) fn give_refusal(start: *const u8, length: usize);
        /// Receives the message of a panic. A trap follows.
        pub(super) fn give_panic(start: *const u8, length: usize);
    }
}

/// Runs the body of an export, and gives the host its result, its refusal or its panic.
pub(crate) fn serve(work: impl FnOnce() -> Result<String, String>) {
    panic::set_hook(Box::new(|info| {
        give(imports::give_panic, &info.to_string());
    }));
    match work() {
        Ok(result) => give(imports::give_result, &result),
        Err(refusal) => give(imports::give_refusal, &refusal),
    }
}

/// Takes the next text from the host's queue.
pub(crate) fn take_text() -> String {
    let mut bytes = vec![0; imports::text_length()];
    // SAFETY: The buffer has the length of the text that the host writes.
    unsafe { imports::take_text(bytes.as_mut_ptr()) };
    String::from_utf8(bytes).expect("the host encodes its texts in UTF-8")
}

/// The text of an imported file, or the reason why there is none.
pub(crate) fn load_import(name: &str) -> Result<String, String> {
    let is_found = give(imports::load_import, name);
    let text = take_text();
    if is_found { Ok(text) } else { Err(text) }
}

/// Calls an import that reads a text.
fn give<T>(import: unsafe extern "C" fn(*const u8, usize) -> T, text: &str) -> T {
    // SAFETY: The host only reads the bytes of `text`, which lives throughout the call.
    unsafe { import(text.as_ptr(), text.len()) }
}
