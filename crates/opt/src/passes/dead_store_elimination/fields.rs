//! Dead store elimination for the words of an object that no function of the contract reads.
//!
//! A struct is often copied whole from storage or calldata, and then passed to code that needs only
//! some of its fields. Without the stores to the others, their loads from storage are dead too.

use ferrosol_ir::{FuncId, Inst};
use oxc_index::{IndexVec, index_vec};

use crate::analysis::object_uses::ObjectUses;
use crate::body::Bodies;
use crate::passes::edit::remove_insts;

/// Removes the stores to unread words of objects.
pub(crate) fn remove_unread_fields(bodies: &mut Bodies) {
    let mut dead: IndexVec<FuncId, Vec<Inst>> = index_vec![Vec::new(); bodies.len()];
    for (id, store) in ObjectUses::analyze(bodies).dead_stores() {
        dead[id].push(store);
    }
    for (body, stores) in bodies.iter_mut().zip(dead) {
        body.is_stale |= !stores.is_empty();
        remove_insts(&mut body.function, stores);
    }
}
