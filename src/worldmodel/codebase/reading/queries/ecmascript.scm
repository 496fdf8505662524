; What JavaScript and TypeScript have in common.
(function_declaration name: (_) @name body: (_) @body) @function
(generator_function_declaration name: (_) @name body: (_) @body) @function
(function_expression name: (_) @name body: (_) @body) @function
(method_definition name: [(property_identifier) (private_property_identifier)] @name body: (_) @body) @method
(class_declaration name: (_) @name body: (_) @body) @class
(class name: (_) @name body: (_) @body) @class
(class_declaration (decorator) @base)
(export_statement (decorator) @base declaration: (class_declaration name: (_) @of))
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @class
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)]
) @function
(pair
  key: [(property_identifier) @name (string . (string_fragment) @name .)]
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @method
(assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name)
  right: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (class body: (_) @body)]) @function
[(arrow_function) (function_expression) (generator_function)] @closure

(variable_declarator name: (identifier) @name value: (_)? @body) @variable
(variable_declarator name: (object_pattern (shorthand_property_identifier_pattern) @name @variable))
(variable_declarator name: (object_pattern (pair_pattern value: (identifier) @name @variable)))
(variable_declarator name: (array_pattern (identifier) @name @variable))
(assignment_expression left: (member_expression object: (this) property: (_) @name) @attribute)
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name) @variable
  (#match? @_exports "^(module\\.)?exports$"))
(export_specifier alias: (identifier) @name) @variable

(import_statement source: (string (string_fragment) @module))
(import_statement (import_clause (identifier) @alias) source: (string (string_fragment) @module))
(import_statement (import_clause (namespace_import (identifier) @alias)) source: (string (string_fragment) @module))
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @imported alias: (_)? @alias)))
  source: (string (string_fragment) @module))
(export_statement
  (export_clause (export_specifier name: (_) @imported alias: (_)? @alias))
  source: (string (string_fragment) @module))
(export_statement "*" @imported source: (string (string_fragment) @module))
(export_statement (namespace_export (_) @alias) source: (string (string_fragment) @module))
(call_expression function: (import) arguments: (arguments . (string (string_fragment) @module)))
(call_expression
  function: (identifier) @_require arguments: (arguments . (string (string_fragment) @module))
  (#eq? @_require "require"))
(variable_declarator
  name: [(identifier) @alias (object_pattern (shorthand_property_identifier_pattern) @imported)]
  value: (call_expression function: (identifier) @_require arguments: (arguments . (string (string_fragment) @module)))
  (#eq? @_require "require"))

(call_expression function: (identifier) @call)
(new_expression constructor: (identifier) @call)
(member_expression property: (_) @member)

(call_expression
  function: (member_expression object: (_) @_router property: (_) @verb)
  arguments: (arguments . (string (string_fragment) @route) [(arrow_function) (function_expression) (identifier) (member_expression) (call_expression)] .)
  (#match? @verb "^(get|post|put|patch|delete|head|options|all)$")
  (#match? @route "^/")
  (#not-match? @_router "(?i)^(this\\.)?(axios|https?|\\$|request|\\w*client)\\b"))
(decorator
  (call_expression function: (identifier) @verb arguments: (arguments . (string (string_fragment) @route)))
  (#match? @verb "^(Get|Post|Put|Patch|Delete)$"))
