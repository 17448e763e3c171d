name: Finance team
tone: formal
verbosity: 2
style: direct
mandatory_terms: [claim]
forbidden_terms: [guarantee*, no problem]
examples:
  - question: When do I get my money?
    answer: An approved claim is paid with the next salary.
