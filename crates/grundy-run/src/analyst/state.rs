pub(super) use grundy_lang::contract::stored_input;
