(function_item name: (_) @name body: (_) @body) @function
(function_signature_item name: (_) @name) @function
(struct_item name: (_) @name body: (_)? @body) @struct
(union_item name: (_) @name body: (_) @body) @struct
(enum_item name: (_) @name body: (_) @body) @enum
(trait_item name: (_) @name body: (_) @body) @trait
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type
(mod_item name: (_) @name body: (_) @body) @namespace
(macro_definition name: (_) @name . _ @body) @macro
(const_item name: (_) @name value: (_)? @body) @constant
(static_item name: (_) @name value: (_)? @body) @constant
(field_declaration name: (_) @name) @attribute
(enum_variant name: (_) @name) @attribute
(impl_item type: (_) @name body: (_) @body) @extension
(impl_item trait: (_) @base)
((attribute_item (attribute (identifier) @_derive) @base)
  . (attribute_item)* . [(struct_item name: (_) @of) (enum_item name: (_) @of)]
  (#eq? @_derive "derive")
  (#not-match? @base "^derive\\((\\s*(Clone|Copy|Debug|Default|(Partial)?(Eq|Ord)|Hash),?)*\\s*\\)$"))
(trait_item bounds: (trait_bounds (_) @base))

; A macro outside a function may define whatever it names.
(source_file [(macro_invocation) (macro_definition) (expression_statement (macro_invocation))] @opaque)
(declaration_list [(macro_invocation) (macro_definition) (expression_statement (macro_invocation))] @opaque)

(use_declaration argument: (_) @paths)
(mod_item name: (_) @paths !body)
(scoped_identifier path: (scoped_identifier path: [(crate) (super)])) @paths
(call_expression function: (scoped_identifier path: [(crate) (super)]) @paths)

(call_expression function: (identifier) @call)
(macro_invocation macro: (identifier) @call)
(field_expression field: (field_identifier) @member)
(scoped_identifier name: (identifier) @member)
(type_identifier) @reference
(token_tree (identifier) @reference)

(attribute
  (identifier) @verb arguments: (token_tree . (string_literal (string_content) @route))
  (#match? @verb "^(get|post|put|patch|delete|head|options|route)$"))
(call_expression
  function: (field_expression field: (_) @verb)
  arguments: (arguments . (string_literal (string_content) @route) . (_))
  (#eq? @verb "route"))
