(function_definition name: (_) @name body: (_) @body) @function
(class_definition name: (_) @name body: (_) @body) @class
(class_definition superclasses: (argument_list [(identifier) (attribute) (call) (list_splat)] @base))
(class_definition superclasses: (argument_list (subscript value: (_) @base)))
(class_definition superclasses: (argument_list (keyword_argument value: (_) @base)))
(decorated_definition
  (decorator) @base definition: (class_definition name: (_) @of)
  (#not-match? @base "^@(\\w+\\.)?(dataclass|final|total_ordering|runtime_checkable)\\b"))
((call function: (identifier) @_set arguments: (argument_list . (identifier) @_self)) @base
  (#eq? @_set "setattr") (#any-of? @_self "self" "cls"))
(function_definition
  name: (_) @_init
  body: (block (expression_statement (call function: (attribute object: (attribute attribute: (_) @_dict))) @base))
  (#eq? @_init "__init__") (#eq? @_dict "__dict__"))
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)]) right: (_) @body) @type

(assignment left: (identifier) @name right: (_)? @body) @variable
(assignment left: [(pattern_list (identifier) @name @variable) (tuple_pattern (identifier) @name @variable)])
(assignment left: (attribute object: (identifier) @_self attribute: (_) @name) @attribute (#any-of? @_self "self" "cls"))
(module (expression_statement (assignment left: (attribute object: (identifier) @owner attribute: (_) @name) @variable)))
(pattern_list (attribute object: (identifier) @_self attribute: (_) @name) @attribute (#eq? @_self "self"))

(import_statement name: (dotted_name) @module)
(import_statement name: (aliased_import name: (_) @module alias: (_) @alias))
(import_from_statement module_name: (_) @module name: (dotted_name) @imported)
(import_from_statement module_name: (_) @module name: (aliased_import name: (_) @imported alias: (_) @alias))
(import_from_statement module_name: (_) @module (wildcard_import) @imported)

(call function: (identifier) @call)
(decorator (identifier) @call)
(attribute attribute: (_) @member)

(decorator
  (call function: (attribute attribute: (_) @verb) arguments: (argument_list . (string (string_content) @route)))
  (#match? @verb "^(get|post|put|patch|delete|head|options|route|api_route|websocket)$")
  (#match? @route "^/"))
(list
  (call function: (identifier) @_path arguments: (argument_list . (string (string_content) @route) . (_)))
  (#match? @_path "^(path|re_path|url|Route)$"))
