//! One entry's machine code, with the constants whose addresses are compiled into it.

use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use grundy_lang::compile::ir::{Fault, Program};

use super::arena::Header;
use super::codegen::{Codegen, signature, write_poll};
use super::context::Context;
use super::layout::Layout;
use super::lookup::Lookup;
use super::phis;

pub struct Constants {
    layouts: Vec<Layout>,
    /// Each header points into the vector beside it.
    literals: Vec<(Header, Vec<i64>)>,
}

impl Constants {
    fn of(program: &Program) -> Self {
        let literal = |text: &String| {
            let mut codes: Vec<i64> = text.chars().map(|letter| letter as i64).collect();
            (Header { items: codes.as_mut_ptr(), length: codes.len(), room: 0, index: 0 }, codes)
        };
        Self {
            layouts: program.types.iter().map(Layout::of).collect(),
            literals: program.literals.iter().map(literal).collect(),
        }
    }

    pub fn layout(&self, index: usize) -> i64 {
        &raw const self.layouts[index] as i64
    }

    pub fn literal(&self, index: usize) -> i64 {
        &raw const self.literals[index].0 as i64
    }
}

pub struct Code {
    pub setup: unsafe extern "C" fn(*mut Context),
    pub main: unsafe extern "C" fn(*mut Context, *const i64),
    pub faults: Vec<Fault>,
    pub globals: usize,
    pub changes_globals: bool,
    /// Whether it has functions that were not inlined, and so may need much stack.
    pub recurses: bool,
    _constants: Constants,
    module: Option<JITModule>,
}

// SAFETY: once it is made, the code and its constants are only read.
unsafe impl Send for Code {}
// SAFETY: likewise.
unsafe impl Sync for Code {}

impl Code {
    /// Fails, with the cause, where Cranelift has no back end or the system allows no new code.
    pub fn new(program: &Program, lookup: Option<&Lookup>) -> Result<Self, Box<dyn std::error::Error>> {
        let mut flags = settings::builder();
        flags.set("opt_level", "speed")?;
        flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" })?;
        flags.set("unwind_info", "false")?;
        // A large frame must meet the stack's guard page, and not step over it.
        flags.set("enable_probestack", "true")?;
        flags.set("probestack_strategy", "inline")?;
        let isa = cranelift_native::builder()?.finish(settings::Flags::new(flags))?;
        let mut module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        let constants = Constants::of(program);
        let signatures: Vec<_> = program
            .functions
            .iter()
            .map(|function| signature(&module, 1 + function.parameters.len(), false))
            .collect();
        let ids = signatures
            .iter()
            .map(|signature| module.declare_anonymous_function(signature).map_err(Box::new))
            .collect::<Result<Vec<_>, _>>()?;
        let mut context = module.make_context();
        let mut scratch = FunctionBuilderContext::new();
        write_poll(FunctionBuilder::new(&mut context.func, &mut scratch), &module);
        let poll = module.declare_anonymous_function(&context.func.signature)?;
        module.define_function(poll, &mut context)?;
        module.clear_context(&mut context);
        for (index, signature) in signatures.into_iter().enumerate() {
            context.func.signature = signature;
            let builder = FunctionBuilder::new(&mut context.func, &mut scratch);
            Codegen::write(builder, (&mut module, &ids, poll, &constants), (program, index), lookup);
            phis::prune(&mut context.func);
            module.define_function(ids[index], &mut context)?;
            module.clear_context(&mut context);
        }
        module.finalize_definitions()?;
        let [setup, main] =
            [Program::SETUP, Program::MAIN].map(|index| module.get_finalized_function(ids[index]));
        // SAFETY: both were compiled for the platform's C convention, with these parameters.
        let (setup, main) = unsafe {
            (
                std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut Context)>(setup),
                std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut Context, *const i64)>(main),
            )
        };
        Ok(Self {
            setup,
            main,
            faults: program.faults.clone(),
            globals: program.globals,
            changes_globals: program.changes_globals,
            recurses: ids.len() > Program::MAIN + 1,
            _constants: constants,
            module: Some(module),
        })
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: the functions are reached only through this value, so none is running.
            unsafe { module.free_memory() };
        }
    }
}
