(function_declaration name: (_) @name body: (_)? @body) @function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name body: (_)? @body) @method
(method_elem name: (_) @name) @method
(func_literal) @closure
(type_spec name: (_) @name type: (struct_type (field_declaration_list) @body)) @struct
(type_spec name: (_) @name type: (interface_type "{" @body)) @interface
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(field_declaration name: (_) @name @attribute)
(field_declaration !name type: (_) @base)
(interface_type (type_elem) @base)
(const_spec (identifier) @name @variable)
(var_spec (identifier) @name @variable)

(import_spec name: (package_identifier)? @alias path: (_ (_) @module))
(import_spec name: (dot) @imported path: (_ (_) @module))

(call_expression function: (identifier) @call)
(selector_expression field: (_) @member)
(qualified_type name: (_) @member)
[(type_identifier) (identifier)] @reference

(call_expression
  function: (selector_expression field: (_) @verb)
  arguments: (argument_list . (interpreted_string_literal (_) @route) . (_))
  (#match? @verb "^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|Get|Post|Put|Patch|Delete|Any|Handle|HandleFunc)$")
  (#match? @route "^([A-Z]+ )?/"))
