//! Reads and writes what the caller points at. Each pointer is null, or valid for what the header says of it.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;

use crate::status::{Failure, Result, invalid};

fn null(name: &str) -> Failure {
    invalid(format!("{name:?} is NULL"))
}

pub(crate) unsafe fn object<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    pointer.as_ref().ok_or_else(|| null(name))
}

pub(crate) unsafe fn object_mut<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T> {
    pointer.as_mut().ok_or_else(|| null(name))
}

pub(crate) fn function<F>(pointer: Option<F>, name: &str) -> Result<F> {
    pointer.ok_or_else(|| null(name))
}

/// Stores what `make` gives. It is not called if there is no place for that.
pub(crate) unsafe fn give<T>(place: *mut T, name: &str, make: impl FnOnce() -> Result<T>) -> Result {
    if place.is_null() {
        return Err(null(name));
    }
    make().map(|value| place.write(value))
}

/// The same for an object that the caller then owns.
pub(crate) unsafe fn give_object<T>(place: *mut *mut T, name: &str, make: impl FnOnce() -> Result<T>) -> Result {
    give(place, name, || make().map(|own| Box::into_raw(Box::new(own))))
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    CStr::from_ptr(if pointer.is_null() { Err(null(name))? } else { pointer })
        .to_str()
        .map_err(|error| invalid(format!("{name:?} is not UTF-8: {error}")))
}

pub(crate) unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> Result<Option<&'a str>> {
    (!pointer.is_null()).then(|| text(pointer, name)).transpose()
}

/// An empty one may be null.
pub(crate) unsafe fn list<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if first.is_null() => Err(null(name)),
        _ if count > isize::MAX as usize / size_of::<T>() => {
            Err(invalid(format!("{name:?} cannot have {count} items")))
        }
        _ => Ok(std::slice::from_raw_parts(first, count)),
    }
}

/// The same for two fields of a struct, where an initializer that leaves out the count makes it 0.
pub(crate) unsafe fn counted<'a, T>(first: *const T, count: usize, name: &str, count_name: &str) -> Result<&'a [T]> {
    if count == 0 && !first.is_null() {
        return Err(invalid(format!("{name:?} is set, but {count_name:?} is 0; set that too, or pass NULL")));
    }
    list(first, count, name)
}

pub(crate) unsafe fn bytes<'a>(first: *const c_void, count: usize, name: &str) -> Result<&'a [u8]> {
    list(first.cast(), count, name)
}

/// Copies what `make` gives to a place that has exactly so many bytes.
pub(crate) unsafe fn give_bytes(place: *mut c_void, bytes: usize, make: impl FnOnce() -> Result<Vec<u8>>) -> Result {
    let room = list(place.cast::<MaybeUninit<u8>>(), bytes, "data")?.len();
    match make()? {
        own if own.len() != room => return Err(invalid(format!("\"bytes\" is {room}, but there are {}", own.len()))),
        own if room > 0 => place.cast::<u8>().copy_from_nonoverlapping(own.as_ptr(), room),
        _ => {}
    }
    Ok(())
}

/// The `struct_size` that a struct starts with.
pub(crate) unsafe fn struct_size<T>(pointer: *const T, name: &str) -> Result<usize> {
    let size = *object(pointer.cast::<usize>(), name)?;
    if !(16..=4096).contains(&size) || !size.is_multiple_of(8) {
        return Err(invalid(format!("the struct_size of {name:?} is {size}; set it to the struct's sizeof")));
    }
    Ok(size)
}

/// A struct that starts with its size, and for which any bytes are valid. An older caller's ends in zeros.
pub(crate) unsafe fn sized<T>(pointer: *const T, name: &str) -> Result<T> {
    let (size, mut own) = (struct_size(pointer, name)?, MaybeUninit::<T>::zeroed());
    if (size_of::<T>()..size).any(|byte| pointer.cast::<u8>().add(byte).read() != 0) {
        return Err(invalid(format!(
            "{name:?} has {size} bytes, and sets a field past the {} that this version knows; upgrade the library",
            size_of::<T>()
        )));
    }
    own.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(pointer.cast(), size.min(size_of::<T>()));
    Ok(own.assume_init())
}

/// Fills such a struct after its size, as far as it reaches. A newer caller's ends in zeros.
pub(crate) unsafe fn give_sized<T>(place: *mut T, name: &str, value: T) -> Result {
    let (size, skipped) = (struct_size(place, name)?, size_of::<usize>());
    let (place, shared) = (place.cast::<u8>(), size.min(size_of::<T>()));
    place.add(skipped).copy_from_nonoverlapping((&raw const value).cast::<u8>().add(skipped), shared - skipped);
    place.add(shared).write_bytes(0, size - shared);
    Ok(())
}

/// The error for a value that is none of an enumeration's.
pub(crate) fn unknown(name: &str, value: u32, known: &str) -> Failure {
    invalid(format!("{name:?} is {value}, but must be {known}"))
}

/// A caller's pointer, which is only handed back.
#[derive(Clone, Copy)]
pub(crate) struct User(pub *mut c_void);

// SAFETY: the header says on which threads each callback is called.
unsafe impl Send for User {}
// SAFETY: as above.
unsafe impl Sync for User {}

impl User {
    /// A closure that calls this captures the whole of it, and not just the pointer.
    pub fn get(self) -> *mut c_void {
        self.0
    }
}

/// Calls a builder's methods for what the caller has set.
pub(crate) trait Build: Sized {
    fn when(self, flag: u32, method: impl FnOnce(Self) -> Self) -> Self {
        if flag != 0 { method(self) } else { self }
    }

    fn given<V>(self, value: Option<V>, method: impl FnOnce(Self, V) -> Self) -> Self {
        match value {
            Some(value) => method(self, value),
            None => self,
        }
    }
}

impl<T> Build for T {}
